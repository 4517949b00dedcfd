// What is in view and what is selected.

const SHORTEST_VIEW = 20, UNFOLDED_ROWS = 36;
const scroller = $("scroller");
let drawPending = false;

function redraw() {
	if (!drawPending)
		requestAnimationFrame(() => {
			drawPending = false;
			draw();
		});
	drawPending = true;
}

// The busiest tasks start out unfolded, about a screen of them, but none that would fill it alone.
function chooseFirstFolds() {
	let rows = 0;
	for (const group of groups) {
		const isTask = group.kind === "task";
		group.startsUnfolded = isTask && group.rows.length <= UNFOLDED_ROWS / 2 && rows < UNFOLDED_ROWS;
		rows += group.startsUnfolded ? group.rows.length : isTask;
	}
}

function layOut() {
	const pattern = patternOf($("filter").value);
	let top = 0;
	view.shown = groups.filter((group) => (
		group.kind !== "task" || !pattern || [group.title, group.place, group.pid].some((text) => pattern.test(text))));
	for (const group of view.shown) {
		group.top = top;
		top += group.height = rowsOf(group).length * ROW + 2 * GROUP_PADDING;
	}
	$("sheet").style.height = `${TOP + top}px`;
	redraw();
}

function fitWindow() {
	const style = getComputedStyle(document.documentElement), canvas = $("canvas");
	theme = Object.fromEntries(["paper", "panel", "line", "ink", "faint", "accent"].map(
		(name) => [name, style.getPropertyValue(`--${name}`)]));
	view.width = Math.max(scroller.clientWidth, NAMES_WIDTH + 1);
	view.height = scroller.clientHeight;
	view.overview = measureLoad();
	canvas.width = view.width * devicePixelRatio;
	canvas.height = view.height * devicePixelRatio;
	canvas.style.width = `${view.width}px`;
	redraw();
}

// The view stays within the recording, with this margin so that its first and last instants show.
const MARGIN = Math.ceil(Math.max(data.length / 100, SHORTEST_VIEW));

function show(from, to) {
	const length = Math.round(Math.min(Math.max(to - from, SHORTEST_VIEW), data.length + 2 * MARGIN));
	view.from = Math.round(Math.min(Math.max(from, -MARGIN), data.length + MARGIN - length));
	view.to = view.from + length;
	redraw();
}

const showAround = (time, length) => show(time - length / 2, time + length / 2);
const move = (time) => show(view.from + time, view.to + time);
const timesOf = ({ row, index }) => [row.start[index], row.end[index]];

function zoom(factor, centre) {
	factor = Math.max(factor, SHORTEST_VIEW / (view.to - view.from));
	show(centre - (centre - view.from) * factor, centre + (view.to - centre) * factor);
}

// So that the view is that many times as long. An instant keeps the scale.
function zoomTo([from, to], room) {
	showAround((from + to) / 2, to > from ? (to - from) * room : view.to - view.from);
}

// Unfolds and scrolls as far as the row needs.
function reveal(row) {
	const { group } = row;
	group.unfolded ||= !rowsOf(group).includes(row);
	layOut();
	const y = group.top + GROUP_PADDING + rowsOf(group).indexOf(row) * ROW - scroller.scrollTop;
	if (y < 0 || y + ROW > view.height - TOP)
		scroller.scrollTop += y - view.height / 3;
}

function describe(span) {
	const { row, index } = span, [from, to] = timesOf(span);
	return [labels[row.label[index]].name, details[row.detail[index]],
		`${row.instants ? "" : `${formatDuration(to - from)} `}at ${describeTime(from)}`,
		`${row.group.place}, ${row.track.name}`];
}

function describeSelection() {
	const { task, picked, range, rank, longest } = view;
	const place = longest && `${rank > 1 ? `number ${rank} of the longest` : "the longest"}${longest.row ? "" : ` wait${rank > 1 ? "s" : ""}`}`;
	if (picked)
		return [place, ...describe(picked)];
	if (range)
		return [longest && `${longest.group.place}: ${place}`, formatDuration(range[1] - range[0])];
	return [task?.place];
}

// Replaces the selection, but for the task.
function select(selection) {
	Object.assign(view, NO_SELECTION, { task: view.task }, selection);
	const options = view.range ? optionsFor(view.range) : [];
	$("picked").textContent = describeSelection().filter(Boolean).join(" \u00b7 ");
	$("stretch").hidden = !options.length;
	$("stretch").value = options.join(" and ");
	$("stretch").style.width = `${$("stretch").value.length + 4}ch`;
	redraw();
}

const taskOf = (group) => (group?.kind === "task" ? group : null);

function measure(...ends) {
	const range = ends.map((time) => Math.min(Math.max(Math.round(time), 0), data.length)).sort((a, b) => a - b);
	select({ range });
}

function toggleFold(group) {
	group.unfolded = !group.unfolded;
	layOut();
}

