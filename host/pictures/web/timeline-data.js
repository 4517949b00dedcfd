// The spans, in rows of typed arrays. Those of a row are in order and do not overlap, so all that
// the page asks of them is a binary search. Times are nanoseconds from the first span.

const INSTANT_STYLES = new Set(["event", "message", "mark", "trigger", "loss"]);

const labels = data.labels.map(([name, style]) => ({ name, style, instant: INSTANT_STYLES.has(style) }));
const lanes = data.lanes;
let details = [];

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
function readRow(next, count, lane, track) {
	const row = {
		lane, track, count,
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
	for (const lane of lanes) {
		lane.title = { recording: "Recording", cpu: `CPU ${lane.id}`, task: lane.name }[lane.kind];
		lane.rows = lane.tracks.flatMap((track) => (
			track.counts.map((count) => readRow(next, count, lane, track))));
	}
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

// Of the spans whose label is marked in matches, the nearest that starts after (direction 1) or
// before (-1) a time.
function findMatch(rows, matches, time, direction) {
	let best = null, nearest = Infinity;
	for (const row of rows) {
		let index = direction > 0 ? firstFrom(row.start, time + 1) : firstFrom(row.start, time) - 1;
		while (index >= 0 && index < row.count && !matches[row.label[index]])
			index += direction;
		const distance = Math.abs(row.start[index] - time);
		if (distance < nearest)
			[best, nearest] = [{ row, index }, distance];
	}
	return best;
}

