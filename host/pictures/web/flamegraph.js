// Draws the frames that are wide enough to see, and handles zoom, search and inversion.

const ROW = 20, NARROWEST = 0.5, NARROWEST_NAMED = 22, SHADES = 4, RANKED = 40;

const view = { inverted: data.inverted, measure: "weight", focus: null, matches: null };
const nodeOf = new WeakMap();

const percent = (part) => `${(100 * part).toFixed(part && Math.abs(part) < 0.001 ? 2 : 1)}%`;
const signedPercent = (part) => (part > 0 ? "+" : "") + percent(part);
const amount = (weight) => (data.nanoseconds ? formatDuration(weight) : `${formatCount(weight)} events`);

// The same scale as put_change_class() in flamegraph.c.
function changeClass(node) {
	const larger = Math.max(share(node, "weight"), share(node, "before"));
	const level = Math.ceil(Math.abs(change(node)) / larger * (SHADES + 1)) - 2;
	return level < 0 ? "same" : (change(node) > 0 ? "up" : "down") + level;
}

function frame(node, x, width) {
	const colour = data.differential ? changeClass(node) : node.label.shade;
	const box = element("div", `frame ${colour}`, width >= NARROWEST_NAMED ? node.label.name : "");
	box.classList.toggle("outer", node.depth < view.focus.depth);
	box.classList.toggle("match", !!view.matches?.has(node.label));
	box.style.left = `${x}px`;
	box.style.width = `${width > 3 ? width - 1 : width}px`;
	box.style[view.inverted ? "top" : "bottom"] = `${node.depth * ROW}px`;
	nodeOf.set(box, node);
	return box;
}

function draw() {
	const graph = $("graph"), frames = document.createDocumentFragment();
	const width = graph.getBoundingClientRect().width, scale = width / view.focus[view.measure];
	let deepest = 0;

	for (let node = view.focus.parent; node; node = node.parent)
		frames.append(frame(node, 0, width));
	for (const pending = [[view.focus, 0]]; pending.length;) {
		let [node, x] = pending.pop();
		frames.append(frame(node, x, node[view.measure] * scale));
		deepest = Math.max(deepest, node.depth);
		for (const child of childrenOf(node)) {
			if (child[view.measure] * scale >= NARROWEST)
				pending.push([child, x]);
			x += child[view.measure] * scale;
		}
	}
	graph.classList.toggle("inverted", view.inverted);
	graph.classList.toggle("searching", !!view.matches);
	graph.style.height = `${(deepest + 1) * ROW}px`;
	graph.replaceChildren(frames);
	$("invert").setAttribute("aria-pressed", view.inverted);
	$("before").setAttribute("aria-pressed", view.measure === "before");
}

// Also scrolls the focus near the edge from which the stacks grow.
function zoom(node = view.inverted ? invertedRoot : root) {
	const scroller = $("scroller"), offset = Math.max(node.depth - 5, 0) * ROW;
	view.focus = node;
	draw();
	scroller.scrollTop = view.inverted ? offset : scroller.scrollHeight - scroller.clientHeight - offset;
}

function search() {
	const text = $("search").value, test = matcher(text);
	view.matches = text ? new Set(labels.filter((label) => test(label.name))) : null;
	$("found").textContent = text ? `${percent(shareWith(view.matches, view.measure))} matched` : "";
	draw();
}

function invert() {
	view.inverted = !view.inverted;
	zoom();
}

function swapProfiles() {
	view.measure = data.differential && view.measure === "weight" ? "before" : "weight";
	zoom();
	search();
}

function describe(node) {
	const { name, file, shade } = node.label;
	const lines = [name, shade[0] === "i" ? `inlined, in ${file}` : file,
		`${percent(share(node, "weight"))} \u00b7 ${amount(node.weight)} \u00b7 ${formatCount(node.samples)} samples`];
	if (node.self?.weight && node.children.length)
		lines.push(`${percent(share(node.self, "weight"))} in itself`);
	if (data.differential)
		lines.push(`was ${percent(share(node, "before"))}, ${amount(node.before)}: ${signedPercent(change(node))}`);
	return lines;
}

// The functions by what they spend themselves; a click searches for one.
function rank() {
	const score = data.differential ? change : (node) => share(node, "weight");
	const ranked = [...childrenOf(invertedRoot)]
		.sort((a, b) => Math.abs(score(b)) - Math.abs(score(a))).slice(0, RANKED);
	$("ranking-title").textContent = data.differential ? "Largest changes" : "Hottest functions";
	for (const node of ranked) {
		const row = element("div", "rank"), { name } = node.label;
		const exactly = `^${name.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&")}$`;
		row.append(element("span", "", name),
			element("span", "", (data.differential ? signedPercent : percent)(score(node))));
		row.style.setProperty("--bar", percent(Math.abs(score(node) / score(ranked[0])) || 0));
		row.onclick = () => {
			$("search").value = $("search").value === exactly ? "" : exactly;
			search();
		};
		nodeOf.set(row, node);
		$("ranking").append(row);
	}
}

const legend = data.differential ? { down2: "smaller share", same: "unchanged", up2: "larger share" } :
	{ t0: "task", u0: "user", i0: "inlined", k0: "kernel", n0: "no name" };
$("legend").append(...Object.entries(legend).map(([colour, text]) => element("span", colour, text)));
$("facts").textContent = `${data.event} \u00b7 ${formatCount(root.samples)} samples \u00b7 ${amount(root.weight)}`;
$("before").hidden = !data.differential;

$("graph").onclick = (event) => nodeOf.has(event.target) && zoom(nodeOf.get(event.target));
document.addEventListener("mousemove", (event) => {
	const node = nodeOf.get(event.target.closest?.(".frame, .rank"));
	showTip(event, node && describe(node));
});
$("search").oninput = search;
$("invert").onclick = invert;
$("before").onclick = swapProfiles;
$("reset").onclick = () => zoom();
addEventListener("resize", draw);
bindKeys({ Escape: zoom, i: invert, b: swapProfiles });
rank();
zoom();
