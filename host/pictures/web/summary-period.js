// What a period holds: its processes, its log and its flame graph.

const PROCESSES_SHOWN = 15, LINES_SHOWN = 1000, LOG_ERR = 3;

function tableRow(tag, texts) {
	const row = element("tr");
	row.append(...texts.map((text) => element(tag, "", text)));
	return row;
}

// A reboot gives all memory back, which is no change of the program's.
function changeOf(anon, picked) {
	const known = picked.filter((i) => (anon[i] ?? null) !== null);
	return known.slice(1).reduce((sum, i, before) => (
		sum + (data.points[i][2] === data.points[known[before]][2] ? anon[i] - anon[known[before]] : 0)), 0);
}

// A point stands for the time before it.
function showProcesses({ from, to }) {
	const picked = [...data.points.keys()].filter((i) => (
		data.points[i][0] >= from && data.points[i][0] - data.points[i][1] < to));
	const time = picked.reduce((sum, i) => sum + data.points[i][1], 0) || 1;
	const rows = Object.entries(data.programs).map(([name, { cpu = [], anon = [] }]) => {
		const sizes = picked.map((i) => anon[i] ?? null).filter((size) => size !== null);
		return {
			name,
			isThere: sizes.length || picked.some((i) => (cpu[i] ?? null) !== null),
			cpu: picked.reduce((sum, i) => sum + (cpu[i] ?? 0) * data.points[i][1], 0) / time,
			peak: Math.max(0, ...sizes),
			change: changeOf(anon, picked),
		};
	}).filter((row) => row.isThere);
	const largest = [...rows].sort((a, b) => b.peak - a.peak).slice(0, PROCESSES_SHOWN / 3);
	const busiest = rows.sort((a, b) => b.cpu - a.cpu);
	const shown = new Set([...new Set([...largest, ...busiest])].slice(0, PROCESSES_SHOWN));
	const size = (kib) => formatValue(kib * 1024, { bytes: true });
	$("processes").replaceChildren(
		tableRow("th", ["", "CPU", "peak memory", "change"]),
		...busiest.filter((row) => shown.has(row)).map((row) => tableRow("td", [
			row.name, `${row.cpu.toFixed(1)}%`, size(row.peak), (row.change > 0 ? "+" : "") + size(row.change)])));
}

function showLog({ from, to }) {
	const lines = [
		...data.marks,
		...data.log.map(([place, level, text, leftOut]) => [place, level <= LOG_ERR ? "grave" : "", text, leftOut]),
	].filter(([place]) => place >= from && place <= to).sort((a, b) => a[0] - b[0]);
	const note = (count, why) => (count > 0 ? [element("div", "faint", `${formatCount(count)} more lines ${why}`)] : []);
	$("log").replaceChildren(
		...lines.slice(0, LINES_SHOWN).flatMap(([place, kind, text, leftOut]) => [
			element("div", kind, `${formatPlace(place)}  ${text}`),
			...note(leftOut, "are only in the recording")]),
		...note(lines.length - LINES_SHOWN, "follow: pick a shorter period"));
}

const flameNodes = readTree(data.flames.tree);

function touchedBins(bins, { from, to }) {
	const binOf = (place) => (place - data.first) / (data.last - data.first) * bins.length;
	return bins.slice(Math.floor(binOf(from)), Math.ceil(binOf(to)));
}

// Gives each node its weight in the period, with its children's.
function weighFlames(view) {
	for (const node of flameNodes)
		node.weight = 0;
	for (const bin of touchedBins(data.flames.bins, view))
		for (let i = 0; i < bin.length; i += 2)
			flameNodes[bin[i]].weight += bin[i + 1];
	for (const node of flameNodes.slice(1).reverse())
		node.parent.weight += node.weight;
}

const describeFrame = (node) => (
	[node.func.name, node.func.file, `${percent(node.weight / flameNodes[0].weight)} of the period`]);

function showFlames(view) {
	weighFlames(view);
	const total = touchedBins(data.flames.samples, view).reduce((sum, count) => sum + count, 0);
	$("flames-title").textContent = total ?
		`${data.flames.event}: ${formatCount(total)} samples. Click a frame to zoom, or use the arrows and Enter.` :
		"No samples in this period";
	$("folding").textContent = total && data.flames.folding ? `In the file's profile, ${data.flames.folding}.` : "";
	drawFlames({ focus: view.focus.weight ? view.focus : flameNodes[0], downward: true });
}
