// The summary's findings, and its view: the period and the zoomed frame, which live in the URL.

const KEY_ZOOM = 2, KEY_MOVE = 0.25;
const view = { from: data.first, to: data.last, focus: flameNodes[0] };

// Keeps its length, as far as the file has room.
function pickPeriod(from, to) {
	const length = Math.min(Math.max(Math.round(to - from), 1), data.last - data.first);
	view.from = Math.min(Math.max(Math.floor(from), data.first), data.last - length);
	view.to = view.from + length;
	showView();
}

function restoreView(asked) {
	const [from = data.first] = numbersIn(asked, "from"), [to = data.last] = numbersIn(asked, "to");
	const period = [Math.max(from, data.first), Math.min(to, data.last)];
	view.focus = nodeAt(flameNodes[0], numbersIn(asked, "frame"));
	pickPeriod(...period[0] < period[1] ? period : [data.first, data.last]);
}

const viewFields = () => (
	{ from: view.from > data.first && view.from, to: view.to < data.last && view.to, frame: wayTo(view.focus) });

const tagValues = (values, joint) => values.map((value) => value || "none").join(joint);

function findingRow(finding) {
	const row = element("div", "finding"), link = element("a", "", finding.text);
	const margin = Math.max((finding.last - finding.first) / 4, (data.last - data.first) / 100);
	const when = [...new Set([finding.first, finding.last].map(formatPlace))].join(" to ");
	const details = element("div", "faint", finding.count > 1 ? `${formatCount(finding.count)} times, ${when}` : when);
	link.href = `#from=${Math.floor(finding.first - margin)}&to=${Math.ceil(finding.last + margin)}`;
	for (const [key, values] of Object.entries(finding.tag_values))
		if (data.tag_values[key]?.length > 1)
			details.append(`; ${values.length > 1 ? "" : "only "}${key} ${tagValues(values, ", ")}`);
	details.append(element("code", "", finding.next));
	if (finding.stack)
		details.append(Object.assign(element("div", "stack", finding.stack.join("\n")), { tabIndex: 0 }));
	row.append(element("div", ["crash", "oom"].includes(finding.kind) ? "grave" : "", finding.kind), link, details);
	return row;
}

const plural = (count, noun) => `${count ? formatCount(count) : "No"} ${noun}${count === 1 ? "" : "s"}`;
const cuts = data.boots.filter((boot) => boot.end === "cut").length;
$("summary").textContent = `${plural(data.boots.length, "boot")}${cuts ? `, ${cuts} cut` : ""}`;
for (const [key, values] of Object.entries(data.tag_values)) {
	const now = Object.hasOwn(data.tags, key) ? data.tags[key] : "";
	const again = now === values.at(-1) ? "" : `, and now ${now || "none"} again`;
	$("tags").append(element("span", "", `${key}: ${tagValues(values, ", then ")}${again}`));
}
$("findings-title").textContent = plural(data.nr_findings, "finding") +
	(data.nr_findings > data.findings.length ? `, of which these are the ${data.findings.length} most serious` : "");
$("findings").append(...data.notices.map((text) => element("div", "faint", `Note: ${text}`)),
	...data.findings.map(findingRow));

const charts = newCharts(pickPeriod);

function showView() {
	for (const chart of charts)
		chart.updateOptions({ dateWindow: [view.from, view.to], ...chartColours() });
	showProcesses(view);
	showLog(view);
	showFlames(view);
	$("period").textContent = `${formatPlace(view.from)} to ${formatPlace(view.to)}` +
		(data.dated ? " UTC" : ", with the recordings end to end");
}

// Moves each end by that many lengths of the period.
const moveEnds = (first, last) => () => (
	pickPeriod(view.from + first * (view.to - view.from), view.to + last * (view.to - view.from)));

bindFlames(describeFrame, (node) => {
	view.focus = node;
	showFlames(view);
});
bindKeys(document, {
	w: moveEnds((1 - 1 / KEY_ZOOM) / 2, (1 / KEY_ZOOM - 1) / 2), s: moveEnds((1 - KEY_ZOOM) / 2, (KEY_ZOOM - 1) / 2),
	a: moveEnds(-KEY_MOVE, -KEY_MOVE), d: moveEnds(KEY_MOVE, KEY_MOVE),
});
matchMedia("(prefers-color-scheme: dark)").onchange = showView;
keepViewInUrl(viewFields, restoreView);
