// Paints the part of the timeline that is in view. The work goes by pixels, not by spans.

const NAMES_WIDTH = 210, OVERVIEW_HEIGHT = 30, RULER_HEIGHT = 24, TOP = OVERVIEW_HEIGHT + RULER_HEIGHT;
const ROW = 18, GROUP_PADDING = 4, TICK_SPACING = 110, NARROWEST_NAMED = 24, FONT = "11.5px system-ui, sans-serif";

// Hue, how far a name may move it, saturation and lightness.
const COLOURS = {
	task: [0, 360, 62, 74], running: [140, 0, 50, 62], runnable: [45, 0, 95, 66], blocked: [12, 0, 85, 70],
	interrupt: [300, 50, 62, 74], call: [235, 45, 78, 82], failed: [0, 0, 90, 78],
	user: [12, 30, 100, 74], kernel: [175, 45, 68, 72], event: [0, 360, 60, 55],
	span: [70, 200, 58, 72], counter: [190, 70, 62, 66],
	message: [220, 0, 12, 58], mark: [228, 0, 80, 62], trigger: [32, 0, 100, 50], loss: [355, 0, 80, 56],
};
const SPAN_INK = "#1c2230";
const CROSSING_STYLES = new Set(["mark", "trigger", "loss"]);

// What is selected: a task, a span as {row, index}, a stretch, and a place in the list of the longest.
const NO_SELECTION = { task: null, picked: null, range: null, rank: 0, longest: null };
const view = { from: 0, to: 1, width: 1, height: 1, shown: [], isMatch: null, ...NO_SELECTION };
const pen = $("canvas").getContext("2d");
let theme = {};

for (const label of labels) {
	const [hue, spread, saturation, lightness] = COLOURS[label.style];
	const hash = [...label.name].reduce((sum, c) => Math.imul(sum ^ c.codePointAt(0), 16777619), 7) >>> 8;
	label.colour = `hsl(${hue + (spread && hash % spread)} ${saturation}% ${lightness}%)`;
}

const perPixel = () => (view.to - view.from) / (view.width - NAMES_WIDTH);
const xOf = (time) => NAMES_WIDTH + (time - view.from) / perPixel();
const timeAt = (x) => view.from + (x - NAMES_WIDTH) * perPixel();

// A folded group shows the first row of each track.
const rowsOf = (group) => group.rows.filter((row, i) => group.unfolded || row.track !== group.rows[i - 1]?.track);

function box(colour, x, y, width, height, alpha = 1) {
	pen.globalAlpha = alpha;
	pen.fillStyle = colour;
	pen.fillRect(x, y, width, height);
	pen.globalAlpha = 1;
}

// Cuts the text to the room, and returns its width.
function write(text, colour, x, y, room = Infinity) {
	let width = pen.measureText(text).width;
	for (let length = text.length; width > room && length > 1; width = pen.measureText(text).width) {
		length = Math.min(length - 1, Math.floor(length * room / width));
		text = `${text.slice(0, Math.max(length, 1))}\u2026`;
	}
	pen.fillStyle = colour;
	if (width <= room)
		pen.fillText(text, x, y);
	return width;
}

// Calls paint(index, left, right) for each span in view, but only once for each pixel.
function eachVisible(row, paint) {
	for (let i = firstFrom(row.end, view.from); i < row.count && row.start[i] <= view.to;) {
		const left = Math.max(xOf(row.start[i]), NAMES_WIDTH), right = Math.min(xOf(row.end[i]), view.width);
		paint(i, left, right);
		i = right - left >= 1 ? i + 1 : firstFrom(row.end, timeAt(Math.floor(left) + 1), i + 1);
	}
}

// A counter's row is a graph: each value is as high as its part of the row's range.
function drawValue(row, i, left, right, y, alpha) {
	const valueAt = (index) => Number(details[row.detail[index]]), label = labels[row.label[i]];
	row.range ??= row.detail.reduce(([least, most], _, index) => (
		[Math.min(least, valueAt(index)), Math.max(most, valueAt(index))]), [0, 0]);
	const [least, most] = row.range, height = 1 + (ROW - 2) * (valueAt(i) - least) / (most - least || 1);
	const top = y + ROW - 1 - height, width = Math.max(right - left, 1);
	box(label.colour, left, top, width, height, alpha * (width < NARROWEST_NAMED ? 1 : 0.4));
	if (right - left >= NARROWEST_NAMED && alpha === 1)
		write(`${details[row.detail[i]]} ${label.name}`, theme.ink, left + 4, y + ROW / 2, right - left - 7);
}

function drawRow(row, y) {
	eachVisible(row, (i, left, right) => {
		const label = labels[row.label[i]], width = right - left;
		const alpha = view.isMatch && !view.isMatch(row, i) ? 0.18 : 1;
		if (label.style === "counter") {
			drawValue(row, i, left, right, y, alpha);
		} else if (row.instants) {
			const room = Math.min(i + 1 < row.count ? xOf(row.start[i + 1]) : Infinity, view.width) - left - 8;
			box(label.colour, Math.floor(left), y + 2, room < 0 ? 1 : 2, ROW - 5, alpha);
			if (room >= NARROWEST_NAMED && alpha === 1)
				write(label.name, theme.ink, left + 5, y + ROW / 2, room);
		} else if (width < 1) {
			// A column is as strong as it is full, so a busy stretch differs from a sparse one.
			const x = Math.floor(left), full = coverage(row, timeAt(x), timeAt(x + 1));
			box(label.colour, x, y, 1, ROW - 1, alpha * (0.45 + 0.55 * full));
		} else {
			box(label.colour, left, y, width > 4 ? width - 0.75 : width, ROW - 1, alpha);
			if (width >= NARROWEST_NAMED && alpha === 1)
				write(label.name, SPAN_INK, left + 4, y + ROW / 2, width - 7);
		}
	});
	if (view.picked?.row === row) {
		const left = xOf(row.start[view.picked.index]), right = xOf(row.end[view.picked.index]);
		const from = Math.max(left, 0) - 1;
		pen.strokeStyle = theme.ink;
		pen.lineWidth = 2;
		pen.strokeRect(from, y, Math.max(Math.min(right, view.width + 2) - from, 4), ROW - 1);
	}
}

function drawGroup(group, top) {
	const rows = rowsOf(group), inView = (y) => y > TOP - ROW && y < view.height;
	const yOf = (i) => top + GROUP_PADDING + i * ROW, isSelected = group === (view.longest?.group ?? view.task);

	rows.forEach((row, i) => inView(yOf(i)) && drawRow(row, yOf(i)));
	box(isSelected ? theme.line : theme.panel, 0, top, NAMES_WIDTH, group.height);
	if (isSelected)
		box(theme.accent, 0, top, 3, group.height);
	box(theme.line, 0, top + group.height - 1, view.width, 1);

	pen.textAlign = "right";
	const widths = rows.map((row, i) => (row.track === rows[i - 1]?.track ? 0 :
		write(row.track.name, theme.faint, NAMES_WIDTH - 8, yOf(i) + ROW / 2)));
	pen.textAlign = "left";

	const y = yOf(0) + ROW / 2, id = group.kind === "task" ? ` ${group.id}` : "";
	if (group.rows.length > group.tracks.length)
		write(group.unfolded ? "\u25be" : "\u25b8", theme.faint, 6, y);
	const room = NAMES_WIDTH - 32 - widths[0] - pen.measureText(id).width;
	pen.font = `600 ${FONT}`;
	const width = write(group.title, theme.ink, 18, y, room);
	pen.font = FONT;
	write(id, theme.faint, 18 + width, y);
}

// Round times of the first recording's clock.
function ticks() {
	const rough = Math.max(perPixel() * TICK_SPACING, 1), power = 10 ** Math.floor(Math.log10(rough));
	const step = power * [1, 2, 5, 10].find((factor) => power * factor >= rough), times = [];
	const origin = Number(parts[0].clock % BigInt(step)), first = Math.ceil((origin + view.from) / step) * step - origin;
	for (let time = first; time <= view.to; time += step)
		times.push(time);
	return { step, times };
}

function drawRuler({ step, times }) {
	const y = OVERVIEW_HEIGHT + RULER_HEIGHT / 2;
	box(theme.panel, 0, 0, view.width, TOP);
	box(theme.line, 0, TOP - 1, view.width, 1);
	write(`${formatDuration(view.to - view.from)} in view`, theme.faint, 18, y);
	for (const time of times) {
		box(theme.line, Math.round(xOf(time)), OVERVIEW_HEIGHT + 4, 1, RULER_HEIGHT - 4);
		write(`${formatTime(time, Math.max(9 - Math.floor(Math.log10(step)), 0))} s`, theme.faint, xOf(time) + 5, y);
	}
}

// For each column of the overview, from 0 to 1: how busy the CPUs are, or else how much happens.
function measureLoad() {
	const cpus = allRows.filter((row) => row.track.name === "tasks");
	const columns = Math.max(view.width - NAMES_WIDTH, 1), length = Math.max(data.length, 1);
	const load = new Float64Array(columns);
	if (cpus.length) {
		for (const row of cpus)
			load.forEach((_, x) => { load[x] += coverage(row, x * length / columns, (x + 1) * length / columns); });
		return { name: "CPU load", load: load.map((sum) => sum / cpus.length) };
	}
	for (const row of allRows)
		row.start.forEach((time) => { load[Math.floor(time / length * (columns - 1))]++; });
	const most = Math.max(...load);
	return { name: "activity", load: load.map((count) => Math.sqrt(count / most)) };
}

function drawOverview() {
	const { name, load } = view.overview, height = OVERVIEW_HEIGHT - 6;
	const place = (time) => Math.min(Math.max(time / Math.max(data.length, 1), 0), 1) * load.length;
	const left = place(view.from), right = place(view.to);
	write(name, theme.faint, 18, OVERVIEW_HEIGHT / 2 + 2);
	load.forEach((part, x) => box(theme.accent, NAMES_WIDTH + x, OVERVIEW_HEIGHT, 1, -part * height,
		x + 1 >= left && x <= right ? 0.7 : 0.22));
	if (right - left < load.length) {
		pen.strokeStyle = theme.accent;
		pen.lineWidth = 1;
		pen.strokeRect(NAMES_WIDTH + Math.floor(left) + 0.5, 2.5, Math.max(right - left, 2), OVERVIEW_HEIGHT - 2);
	}
}

// Marks, triggers and losses concern every group, so they cross them all.
function drawCrossings() {
	for (const row of groups[0].kind === "recording" ? groups[0].rows : [])
		if (CROSSING_STYLES.has(labels[row.label[0]].style))
			eachVisible(row, (i, x) => box(labels[row.label[i]].colour, Math.floor(x), TOP, 1, view.height, 0.55));
}

function drawRange(y, height, alpha) {
	const [left, right] = view.range.map((time) => Math.max(xOf(time), NAMES_WIDTH));
	box(theme.accent, left, y, right - left, height, alpha);
}

function draw() {
	const scale = ticks(), scrolled = $("scroller").scrollTop;
	pen.setTransform(devicePixelRatio, 0, 0, devicePixelRatio, 0, 0);
	pen.font = FONT;
	pen.textBaseline = "middle";
	box(theme.paper, 0, 0, view.width, view.height);
	box(theme.panel, 0, 0, NAMES_WIDTH, view.height);
	for (const time of scale.times)
		box(theme.line, Math.round(xOf(time)), TOP, 1, view.height, 0.6);
	if (view.range)
		drawRange(TOP, view.height, 0.16);
	for (const group of view.shown)
		if (group.top + group.height > scrolled && group.top - scrolled < view.height)
			drawGroup(group, TOP + group.top - scrolled);
	drawCrossings();
	drawRuler(scale);
	drawOverview();
	box(theme.line, NAMES_WIDTH - 1, 0, 1, view.height);
	if (view.range)
		drawRange(TOP - 3, 3, 1);
}

