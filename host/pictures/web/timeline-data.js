// The spans, in rows of typed arrays. Those of a row are in order and do not overlap, so all that
// the page asks of them is a binary search. Times are nanoseconds from the page's start.

const INSTANT_STYLES = new Set(["event", "message", "mark", "trigger", "loss"]);

const labels = data.labels.map(([name, style]) => ({ name, style, instant: INSTANT_STYLES.has(style) }));
const groups = data.groups;
let details = [], allRows = [];

// One for each recording: its times on the page, and its own clock at the first of them.
const parts = data.parts.map((part) => ({ ...part, clock: BigInt(part.clock) }));

async function unpack(base64) {
	const text = atob(base64), bytes = new Uint8Array(text.length);
	for (let i = 0; i < text.length; i++)
		bytes[i] = text.charCodeAt(i);
	return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip")));
}

// Multiplies, as JavaScript's shifts stop at 32 bits.
function varintReader(bytes) {
	let at = 0;
	return () => {
		let value = 0;
		for (let scale = 1; ; scale *= 128) {
			value += (bytes[at] & 127) * scale;
			if (!(bytes[at++] & 128))
				return value;
		}
	};
}

// covered[i] is the time in the spans before i.
function readRow(next, count, group, track) {
	const row = {
		group, track, count,
		start: new Float64Array(count), end: new Float64Array(count), covered: new Float64Array(count + 1),
		label: new Uint32Array(count), detail: new Uint32Array(count),
	};
	for (let i = 0, time = 0; i < count; i++) {
		row.start[i] = time += next();
		row.end[i] = time += next();
		row.covered[i + 1] = row.covered[i] + row.end[i] - row.start[i];
		row.label[i] = next();
		row.detail[i] = next();
	}
	row.instants = labels[row.label[0]].instant;
	return row;
}

async function loadSpans() {
	const next = varintReader(new Uint8Array(await (await unpack(data.spans)).arrayBuffer()));
	details = ["", ...(await (await unpack(data.details)).text()).split("\n")];
	for (const group of groups) {
		group.title = { recording: "Recording", cpu: `CPU ${group.id}`, task: group.name }[group.kind];
		group.rows = group.tracks.flatMap((track) => (
			track.counts.map((count) => readRow(next, count, group, track))));
		group.place = group.kind === "task" ? `${group.title} ${group.id}` : group.title;
	}
	allRows = groups.flatMap((group) => group.rows);
	allRows.forEach((row, number) => { row.number = number; });
}

// The first index from which the times are at least this one.
function firstFrom(times, time, low = 0) {
	for (let high = times.length; low < high;) {
		const middle = (low + high) >>> 1;
		if (times[middle] < time)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

function coveredUpTo(row, time) {
	const i = firstFrom(row.end, time);
	return row.covered[i] + (i < row.count ? Math.max(time - row.start[i], 0) : 0);
}

// How much of a stretch of time the row's spans fill, from 0 to 1.
const coverage = (row, from, to) => (coveredUpTo(row, to) - coveredUpTo(row, from)) / (to - from);

// The span at a time, or the nearest within the slack, as {row, index}; else null.
function spanNear(row, time, slack) {
	const after = firstFrom(row.end, time);
	const distance = (i) => (i >= 0 && i < row.count ? Math.max(row.start[i] - time, time - row.end[i]) : Infinity);
	const index = distance(after) <= distance(after - 1) ? after : after - 1;
	return distance(index) <= slack ? { row, index } : null;
}

// In seconds on a recording's clock, as script prints them. BigInt, as a clock may count from 1970.
function formatTime(time, decimals, part = parts[0]) {
	const ns = part.clock + BigInt(Math.round(time) - part.times[0]);
	const digits = `${ns < 0 ? -ns : ns}`.padStart(10, "0");
	return `${ns < 0 ? "-" : ""}${digits.slice(0, -9)}${decimals ? "." : ""}${digits.slice(-9).slice(0, decimals)}`;
}

function describeTime(time) {
	const part = parts.findLast(({ times }) => times[0] <= time) ?? parts[0];
	return `${formatTime(time, 6, part)} s${parts.length > 1 ? ` of recording ${part.recording}` : ""}`;
}

// The options of mote-host that select just this stretch: one set for each recording in it.
const optionsFor = ([from, to]) => parts.filter(({ times }) => times[0] <= to && from <= times[1]).map((part) => {
	const ends = [Math.max(from, part.times[0]), Math.min(to, part.times[1])].map((time) => formatTime(time, 9, part));
	return `${part.recording ? `--recording ${part.recording} ` : ""}--time ${ends.join(",")}`;
});

