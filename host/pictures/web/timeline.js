// What the pointer and the keys do.

const SHORTEST_VIEW = 20, POINTER_SLACK = 3, UNFOLDED_ROWS = 36, KEY_ZOOM = 1.5, KEY_MOVE = 0.15;
const scroller = $("scroller");
let drag = null, drawPending = false;

function redraw() {
	if (!drawPending)
		requestAnimationFrame(() => {
			drawPending = false;
			draw();
		});
	drawPending = true;
}

function layOut() {
	const test = matcher($("filter").value);
	let top = 0;
	view.shown = lanes.filter((lane) => lane.kind !== "task" || test(`${lane.title} ${lane.id} ${lane.pid}`));
	for (const lane of view.shown) {
		lane.top = top;
		top += lane.height = rowsOf(lane).length * ROW + 2 * LANE_PADDING;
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

// Keeps the view within the recording, with a margin so that its first and last instants show.
function show(from, to) {
	const margin = Math.max(data.length / 100, SHORTEST_VIEW);
	const length = Math.min(Math.max(to - from, SHORTEST_VIEW), data.length + 2 * margin);
	view.from = Math.min(Math.max(from, -margin), data.length + margin - length);
	view.to = view.from + length;
	redraw();
}

const showAround = (time, length) => show(time - length / 2, time + length / 2);
const move = (time) => show(view.from + time, view.to + time);

function zoom(factor, centre = timeAt(Math.max(view.pointer ?? (NAMES_WIDTH + view.width) / 2, NAMES_WIDTH))) {
	factor = Math.max(factor, SHORTEST_VIEW / (view.to - view.from));
	show(centre - (centre - view.from) * factor, centre + (view.to - centre) * factor);
}

function zoomToSpan({ row, index }) {
	const length = row.end[index] - row.start[index];
	showAround(row.start[index] + length / 2, length ? length * 1.3 : (view.to - view.from) / 8);
}

function describe({ row, index }) {
	const { lane } = row, length = row.end[index] - row.start[index];
	const place = lane.kind === "task" ? `${lane.title} ${lane.id}` : lane.title;
	return [labels[row.label[index]].name, details[row.detail[index]],
		`${row.instants ? "" : `${formatDuration(length)} `}at ${formatTime(row.start[index])} s`,
		`${place}, ${row.track.name}`];
}

function pick(span) {
	view.picked = span;
	view.range = null;
	$("picked").textContent = span ? describe(span).filter(Boolean).join(" \u00b7 ") : "";
	redraw();
}

function measure(from, to) {
	view.range = [Math.min(from, to), Math.max(from, to)];
	$("picked").textContent = `${formatDuration(Math.abs(to - from))} \u00b7 ` +
		`--time ${view.range.map((time) => formatTime(time)).join(",")} \u00b7 F zooms to it`;
	redraw();
}

// What is under the pointer.
function locate(event) {
	const bounds = scroller.getBoundingClientRect(), x = event.clientX - bounds.left, y = event.clientY - bounds.top;
	const onSheet = y - TOP + scroller.scrollTop;
	const lane = y >= TOP && view.shown.find(({ top, height }) => onSheet >= top && onSheet < top + height);
	const row = lane && x >= NAMES_WIDTH && rowsOf(lane)[Math.floor((onSheet - lane.top - LANE_PADDING) / ROW)];
	return { x, y, lane, span: row ? spanNear(row, timeAt(x), POINTER_SLACK * perPixel()) : null };
}

function hover(event) {
	const { x, lane, span } = locate(event), onName = lane && x < NAMES_WIDTH;
	view.pointer = x;
	scroller.style.cursor = span || onName ? "pointer" : "";
	if (onName && lane.kind === "task")
		showTip(event, [lane.title, `tid ${lane.id}, pid ${lane.pid}`, lane.busy && `busy for ${formatDuration(lane.busy)}`]);
	else
		showTip(event, span ? describe(span) : []);
}

// On the overview a drag picks what to show, on the ruler it measures, and elsewhere it moves.
function dragTo(event) {
	const { x, y } = locate(event), wholeTimeAt = (at) => (at - NAMES_WIDTH) / (view.width - NAMES_WIDTH) * data.length;
	drag.moved ||= Math.hypot(x - drag.x, y - drag.y) > POINTER_SLACK;
	if (!drag.moved)
		return;
	showTip(event);
	if (drag.y < OVERVIEW_HEIGHT) {
		show(wholeTimeAt(Math.min(x, drag.x)), wholeTimeAt(Math.max(x, drag.x)));
	} else if (drag.y < TOP || drag.shift) {
		measure(drag.time, timeAt(x));
	} else {
		move(drag.time - timeAt(x));
		scroller.scrollTop = drag.scrolled + drag.y - y;
	}
}

function click({ x, y, lane, span }) {
	if (y < OVERVIEW_HEIGHT) {
		showAround((x - NAMES_WIDTH) / (view.width - NAMES_WIDTH) * data.length, view.to - view.from);
	} else if (lane && x < NAMES_WIDTH) {
		lane.unfolded = !lane.unfolded;
		layOut();
	} else {
		pick(span);
	}
}

function search() {
	const text = $("search").value, test = matcher(text);
	let count = 0;
	view.matches = text ? Uint8Array.from(labels, (label) => test(label.name)) : null;
	for (const lane of text ? view.shown : [])
		for (const row of lane.rows)
			for (const label of row.label)
				count += view.matches[label];
	$("found").textContent = text ? `${formatCount(count)} found` : "";
	redraw();
}

function goToMatch(direction) {
	const rows = view.shown.flatMap((lane) => lane.rows), { picked } = view;
	const from = picked ? picked.row.start[picked.index] : view.from - 1;
	const span = view.matches && (findMatch(rows, view.matches, from, direction) ??
		findMatch(rows, view.matches, direction > 0 ? -1 : data.length + 1, direction));
	if (!span)
		return;
	const { row, index } = span;
	row.lane.unfolded ||= !rowsOf(row.lane).includes(row);
	layOut();
	scroller.scrollTop = row.lane.top + rowsOf(row.lane).indexOf(row) * ROW - view.height / 3;
	if (row.instants)
		showAround(row.start[index], view.to - view.from);
	else
		showAround((row.start[index] + row.end[index]) / 2, (row.end[index] - row.start[index]) * 10);
	pick(span);
}

function reset() {
	pick(null);
	show(-Infinity, Infinity);
}

function bindPointer() {
	scroller.onscroll = redraw;
	scroller.onpointerleave = (event) => showTip(event);
	scroller.onpointerdown = (event) => {
		const place = locate(event);
		if (event.button || place.x >= view.width)
			return;
		drag = { ...place, time: timeAt(place.x), scrolled: scroller.scrollTop, shift: event.shiftKey };
		scroller.setPointerCapture(event.pointerId);
	};
	scroller.onpointermove = (event) => (drag ? dragTo(event) : hover(event));
	scroller.onpointercancel = () => { drag = null; };
	scroller.onpointerup = () => {
		if (drag && !drag.moved)
			click(drag);
		drag = null;
	};
	scroller.ondblclick = (event) => locate(event).span && zoomToSpan(locate(event).span);
	scroller.addEventListener("wheel", (event) => {
		const { x, y } = locate(event), sideways = Math.abs(event.deltaX) > Math.abs(event.deltaY);
		if (event.ctrlKey || event.metaKey || (y < TOP && !sideways))
			zoom(Math.exp(Math.max(Math.min(event.deltaY, 40), -40) / 100), timeAt(x));
		else if (sideways || event.shiftKey)
			move((event.deltaX || event.deltaY) * perPixel());
		else
			return;
		event.preventDefault();
	}, { passive: false });
}

function bindControls() {
	const step = (direction) => () => move(direction * KEY_MOVE * (view.to - view.from));
	$("search").oninput = search;
	$("search").addEventListener("keydown", (event) => {
		if (event.key === "Enter")
			goToMatch(event.shiftKey ? -1 : 1);
	});
	$("filter").oninput = () => { layOut(); search(); };
	$("reset").onclick = reset;
	addEventListener("resize", fitWindow);
	matchMedia("(prefers-color-scheme: dark)").onchange = fitWindow;
	bindKeys({
		w: () => zoom(1 / KEY_ZOOM), s: () => zoom(KEY_ZOOM),
		a: step(-1), d: step(1), ArrowLeft: step(-1), ArrowRight: step(1),
		f: () => (view.range ? show(...view.range) : view.picked && zoomToSpan(view.picked)),
		Escape: reset,
	});
}

loadSpans().then(() => {
	const tasks = lanes.filter((lane) => lane.kind === "task");
	const count = lanes.flatMap((lane) => lane.rows).reduce((sum, row) => sum + row.count, 0);
	$("facts").textContent = `${formatDuration(data.length)} \u00b7 ${formatCount(tasks.length)} ` +
		`${tasks.length === 1 ? "task" : "tasks"} \u00b7 ${formatCount(count)} spans and events`;

	// The busiest tasks start out unfolded, about a screen of them, but none that would fill it alone.
	let rows = 0;
	for (const lane of tasks) {
		lane.unfolded = lane.rows.length <= UNFOLDED_ROWS / 2 && rows < UNFOLDED_ROWS;
		rows += lane.unfolded ? lane.rows.length : 1;
	}
	bindPointer();
	bindControls();
	layOut();
	fitWindow();
	reset();
});
