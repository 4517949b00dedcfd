// The charts. dygraphs writes labels as markup, so it is given numbers and never a name.

function formatValue(value, { bytes, suffix = "" }) {
	const base = bytes ? 1024 : 1000;
	let power = 0;
	while (Math.abs(value) >= 1000 * base ** power && power < 5)
		power++;
	const prefix = ["", bytes ? "K" : "k", "M", "G", "T", "P"][power] || (bytes ? "B" : "");
	return `${Number((value / base ** power).toPrecision(4))}${prefix}${suffix}`;
}

// A date, or the time that was recorded before this place.
function formatPlace(ms) {
	if (data.dated)
		return new Date(ms).toISOString().slice(0, 19).replace("T", " ");
	const days = Math.floor(ms / 864e5);
	return `+${days ? `${days}d ` : ""}${new Date(ms).toISOString().slice(11, 19)}`;
}

const colour = (name) => getComputedStyle(document.body).getPropertyValue(`--${name}`);

const chartColours = () => ({ color: colour("accent"), gridLineColor: colour("line"), axisLineColor: colour("line") });

function drawMarks(canvas, area, graph) {
	for (const [place, kind] of data.marks.filter((mark) => mark[1])) {
		const x = Math.round(graph.toDomXCoord(place));
		canvas.fillStyle = colour(kind);
		if (x >= area.x && x <= area.x + area.w)
			canvas.fillRect(x, area.y, 1, area.h);
	}
}

// The line breaks between recordings.
function rowsOf(values) {
	const x = (place) => (data.dated ? new Date(place) : place);
	return data.points.flatMap(([place, , recording], i) => [
		...(i && data.points[i - 1][2] !== recording ? [[x(place), NaN]] : []),
		[x(place), values[i] ?? NaN]]);
}

function newChart(label, chart, onPeriod) {
	const box = element("div", "chart"), heading = element("div"), plot = element("div", "plot");
	const readout = element("span", "faint");
	const read = (place, value) => {
		readout.textContent = `${formatPlace(place)}  ${Number.isFinite(value) ? formatValue(value, chart) : ""}`;
	};
	plot.tabIndex = 0;
	plot.setAttribute("role", "application");
	plot.setAttribute("aria-label", `${label}: the arrows read its values`);
	readout.setAttribute("role", "status");
	heading.append(element("span", "", label), readout);
	box.append(heading, plot);
	$("charts").append(box);
	return () => readByKeys(plot, read, new Dygraph(plot, rowsOf(chart.values), {
		labels: ["time", "value"],
		labelsUTC: true,
		legend: "never",
		showLabelsOnHighlight: false,
		strokeWidth: 1.3,
		includeZero: !!chart.suffix && chart.suffix !== "C",
		dateWindow: [data.first, data.last],
		axes: {
			x: data.dated ? { drawGrid: false, pixelsPerLabel: 48 } :
				{ drawGrid: false, pixelsPerLabel: 110, axisLabelWidth: 80, axisLabelFormatter: formatPlace },
			y: { labelsKMG2: chart.bytes, pixelsPerLabel: 22, axisLabelFormatter: (value) => formatValue(value, chart) },
		},
		interactionModel: {
			mousedown: dragToPick(onPeriod),
			willDestroyContextMyself: true,
			dblclick: () => onPeriod(data.first, data.last),
		},
		underlayCallback: drawMarks,
		highlightCallback: (event, place, [point]) => read(place, point?.yval),
		unhighlightCallback: () => { readout.textContent = ""; },
	}));
}

// The arrows go through the points of the period. Returns the graph.
function readByKeys(plot, read, graph) {
	const step = (direction) => () => {
		const [from, to] = graph.xAxisRange(), placeOf = (row) => graph.getValue(row, 0);
		const rows = [...Array(graph.numRows()).keys()].filter((row) => placeOf(row) >= from && placeOf(row) <= to);
		const at = rows.indexOf(graph.getSelection());
		const row = rows.at(at < 0 ? Math.min(direction, 0) : (at + direction) % rows.length);
		if (row === undefined)
			return;
		graph.setSelection(row);
		read(placeOf(row), graph.getValue(row, 1));
	};
	bindKeys(plot, { ArrowLeft: step(-1), ArrowRight: step(1) });
	return graph;
}

// The library's own drag would also zoom the values, which no link could bring back.
function dragToPick(onPeriod) {
	return (down, graph) => {
		const area = graph.getArea(), band = element("div", "band");
		const xOf = (event) => Math.min(Math.max(graph.eventToDomCoords(event)[0], area.x), area.x + area.w);
		const start = xOf(down), listening = new AbortController();
		down.preventDefault();
		down.target.closest(".plot").append(band);
		document.addEventListener("mousemove", (event) => {
			band.style.left = `${Math.min(start, xOf(event))}px`;
			band.style.width = `${Math.abs(xOf(event) - start)}px`;
		}, listening);
		document.addEventListener("mouseup", (event) => {
			const ends = [start, xOf(event)].sort((a, b) => a - b);
			listening.abort();
			band.remove();
			if (ends[1] - ends[0] >= 3)
				onPeriod(...ends.map((x) => graph.toDataXCoord(x)));
		}, listening);
	};
}

// Without vitals, the samples give a chart to pick from.
function newCharts(onPeriod) {
	if (!data.points.length) {
		const width = (data.last - data.first) / data.flames.bins.length;
		data.points = data.flames.bins.map((bin, i) => [data.first + (i + 1) * width, width, 0]);
		data.charts = { samples: { suffix: "/s", values: data.flames.samples.map((count) => count / width * 1000) } };
	}
	// All boxes must be in the grid before any chart measures its own.
	return Object.entries(data.charts).map(([label, chart]) => newChart(label, chart, onPeriod))
		.map((draw) => draw());
}
