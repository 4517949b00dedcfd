// Paints the part of the timeline that is in view. The work goes by pixels, not by spans.

const NAMES_WIDTH = 210, OVERVIEW_HEIGHT = 30, RULER_HEIGHT = 24, TOP = OVERVIEW_HEIGHT + RULER_HEIGHT;
const ROW = 18, LANE_PADDING = 4, TICK_SPACING = 110, NARROWEST_NAMED = 24, FONT = "11.5px system-ui, sans-serif";

// Hue, how far a name may move it, saturation and lightness.
const COLOURS = {
	task: [0, 360, 62, 74], running: [140, 0, 50, 62], runnable: [45, 0, 95, 66], blocked: [12, 0, 85, 70],
	interrupt: [300, 50, 62, 74], call: [235, 45, 78, 82], failed: [0, 0, 90, 78],
	user: [12, 30, 100, 74], kernel: [175, 45, 68, 72], event: [0, 360, 60, 55],
	message: [220, 0, 12, 58], mark: [228, 0, 80, 62], trigger: [32, 0, 100, 50], loss: [355, 0, 80, 56],
};
const CROSSING_STYLES = new Set(["mark", "trigger", "loss"]);

const view = { from: 0, to: 1, width: 1, height: 1, shown: [], matches: null, picked: null, range: null };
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

// A folded lane shows the first row of each track.
const rowsOf = (lane) => lane.rows.filter((row, i) => lane.unfolded || row.track !== lane.rows[i - 1]?.track);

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

function drawRow(row, y) {
	eachVisible(row, (i, left, right) => {
		const label = labels[row.label[i]], width = right - left;
		const alpha = view.matches && !view.matches[row.label[i]] ? 0.18 : 1;
		if (row.instants) {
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
				write(label.name, "#1c2230", left + 4, y + ROW / 2, width - 7);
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

function drawLane(lane, top) {
	const rows = rowsOf(lane), inView = (y) => y > TOP - ROW && y < view.height;
	const yOf = (i) => top + LANE_PADDING + i * ROW;

	rows.forEach((row, i) => inView(yOf(i)) && drawRow(row, yOf(i)));
	box(theme.panel, 0, top, NAMES_WIDTH, lane.height);
	box(theme.line, 0, top + lane.height - 1, view.width, 1);

	pen.textAlign = "right";
	const widths = rows.map((row, i) => (row.track === rows[i - 1]?.track ? 0 :
		write(row.track.name, theme.faint, NAMES_WIDTH - 8, yOf(i) + ROW / 2)));
	pen.textAlign = "left";

	const y = yOf(0) + ROW / 2, id = lane.kind === "task" ? ` ${lane.id}` : "";
	if (lane.rows.length > lane.tracks.length)
		write(lane.unfolded ? "\u25be" : "\u25b8", theme.faint, 6, y);
	const room = NAMES_WIDTH - 32 - widths[0] - pen.measureText(id).width;
	pen.font = `600 ${FONT}`;
	const width = write(lane.title, theme.ink, 18, y, room);
	pen.font = FONT;
	write(id, theme.faint, 18 + width, y);
}

// Round times of the recording's own clock, which is what script prints and --time takes.
function ticks() {
	const rough = Math.max(perPixel() * TICK_SPACING, 1), power = 10 ** Math.floor(Math.log10(rough));
	const step = power * [1, 2, 5, 10].find((factor) => power * factor >= rough), times = [];
	const first = view.from + step - (data.origin % step + view.from) % step;
	for (let time = first; time <= view.to; time += step)
		times.push(time);
	return { step, times };
}

const formatTime = (time, decimals = 6) => ((data.origin + time) / 1e9).toFixed(decimals);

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
	const rows = lanes.flatMap((lane) => lane.rows), cpus = rows.filter((row) => row.track.name === "tasks");
	const columns = Math.max(view.width - NAMES_WIDTH, 1), length = Math.max(data.length, 1);
	const load = new Float64Array(columns);
	if (cpus.length) {
		for (const row of cpus)
			load.forEach((_, x) => { load[x] += coverage(row, x * length / columns, (x + 1) * length / columns); });
		return { name: "CPU load", load: load.map((sum) => sum / cpus.length) };
	}
	for (const row of rows)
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

// Marks, triggers and losses concern every lane, so they cross them all.
function drawCrossings() {
	for (const row of lanes[0].kind === "recording" ? lanes[0].rows : [])
		if (CROSSING_STYLES.has(labels[row.label[0]].style))
			eachVisible(row, (i, x) => box(labels[row.label[i]].colour, Math.floor(x), TOP, 1, view.height, 0.55));
}

function drawRange([from, to]) {
	const left = Math.max(xOf(Math.min(from, to)), NAMES_WIDTH), right = Math.max(xOf(Math.max(from, to)), left);
	box(theme.accent, left, OVERVIEW_HEIGHT, right - left, view.height, 0.16);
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
	for (const lane of view.shown)
		if (lane.top + lane.height > scrolled && lane.top - scrolled < view.height)
			drawLane(lane, TOP + lane.top - scrolled);
	drawCrossings();
	drawRuler(scale);
	drawOverview();
	box(theme.line, NAMES_WIDTH - 1, 0, 1, view.height);
	if (view.range)
		drawRange(view.range);
}

