// The page of a flame graph: zoom, search, inversion and the list of functions.

const SHADES = 4, RANKED = 40, ROWS_BEFORE_FOCUS = 5;

const trees = [data.tree, data.inverse].filter(Boolean).map(readTree), root = trees[0][0];
const invertedRoot = trees[1]?.[0] ?? inverseUnder(root);
// The function that was picked from the list and the search take each other's place.
const view = { inverted: false, measure: "weight", focus: root, picked: null, matches: null };

const share = (node, measure) => (root[measure] ? node[measure] / root[measure] : 0);
const change = (node) => share(node, "weight") - share(node, "before");
const signedPercent = (part) => (part > 0 ? "+" : "") + percent(part);
const amount = (weight) => (data.nanoseconds ? formatDuration(weight) : `${formatCount(weight)} events`);

// The same scale as put_change_class() in flame_svg.c.
function changeClass(node) {
	const larger = Math.max(share(node, "weight"), share(node, "before"));
	const level = Math.ceil(Math.abs(change(node)) / larger * (SHADES + 1)) - 2;
	return level < 0 ? "same" : (change(node) > 0 ? "up" : "down") + level;
}

function draw() {
	const classesOf = (node) => (data.differential ? changeClass(node) : node.shade) + (view.matches?.has(node.func) ? " match" : "");
	drawFlames({ focus: view.focus, downward: view.inverted, measure: view.measure, classesOf });
	$("graph").classList.toggle("searching", !!view.matches);
	for (const row of $("ranking").children)
		row.setAttribute("aria-pressed", nodeOf.get(row).func === view.picked);
	setPressed("invert", view.inverted);
	setPressed("before", view.measure === "before");
}

function describe(node) {
	const { name, file } = node.func;
	const lines = [name, node.shade[0] === "i" ? `inlined${file && `, in ${file}`}` : file,
		`${percent(share(node, "weight"))} of all \u00b7 ${amount(node.weight)} \u00b7 ${formatCount(node.samples)} samples`];
	if (node.func.isFold)
		lines.push("frames that were too narrow to keep, with all that lies beyond them");
	if (!view.inverted && node.self?.weight && node.children.length && drawn.boxes.has(node))
		lines.push(`${percent(share(node.self, "weight"))} in itself`);
	if (data.differential)
		lines.push(`was ${percent(share(node, "before"))}, ${amount(node.before)}: ${signedPercent(change(node))}`);
	return lines;
}

// The functions by what they spend themselves. Inverted, a zoom holds only one, so all are listed.
function rank() {
	const top = view.inverted ? root : view.focus, isWhole = top === root;
	const score = data.differential ? change : (node) => node.weight / top.weight;
	const ranked = [...childrenOf(isWhole ? invertedRoot : inverseUnder(top))]
		.sort((a, b) => Math.abs(score(b)) - Math.abs(score(a))).slice(0, RANKED);
	const hadFocus = $("ranking").contains(document.activeElement);
	$("ranking-title").textContent = (data.differential ? "Largest changes" : "Hottest functions") +
		(isWhole ? "" : ` within ${shownName(top.func)}`);
	$("basis").textContent = isWhole || data.differential ? "as shares of the whole" :
		`as shares of the zoom, which is ${percent(share(top, "weight"))} of the whole`;
	$("ranking").replaceChildren(...ranked.map((node) => {
		const row = element("button", "rank");
		row.append(element("span", "", shownName(node.func)),
			element("span", "", (data.differential ? signedPercent : percent)(score(node))));
		row.style.setProperty("--bar", percent(Math.abs(score(node) / score(ranked[0])) || 0));
		row.onclick = () => {
			$("search").value = "";
			find(view.picked === node.func ? null : node.func);
			draw();
		};
		nodeOf.set(row, node);
		return row;
	}));
	if (hadFocus)
		$("ranking").firstChild?.focus();
}

// Where frames were folded, each tree gives only a lower bound.
function find(picked = null) {
	const text = $("search").value, pattern = text && patternOf(text);
	const found = picked ? [picked] : pattern && functions.filter((func) => (
		pattern.test(text.includes(" (") ? shownName(func) : func.name)));
	view.picked = picked;
	view.matches = found ? new Set(found) : null;
	$("found").textContent = text ? "not a valid pattern" : "";
	if (!found)
		return;
	const sum = Math.max(...trees.map((nodes) => sumWith(nodes, view.matches, view.measure)));
	$("found").textContent = `${data.inverse ? "at least " : ""}${percent(sum / root[view.measure] || 0)} of the whole`;
}

// Also scrolls the focus near the edge from which the stacks grow.
function zoom(node = view.inverted ? invertedRoot : root) {
	while (node.parent && !node[view.measure])
		node = node.parent;
	const scroller = $("scroller"), offset = Math.max(node.depth - ROWS_BEFORE_FOCUS, 0) * ROW;
	view.focus = node;
	rank();
	draw();
	scroller.scrollTop = view.inverted ? offset : scroller.scrollHeight - scroller.clientHeight - offset;
}

function invert() {
	view.inverted = !view.inverted;
	zoom();
}

function swapProfiles() {
	view.measure = data.differential && view.measure === "weight" ? "before" : "weight";
	find(view.picked);
	zoom(view.focus);
}

const viewFields = () => ({
	flipped: view.inverted !== data.inverted, before: view.measure === "before", frame: wayTo(view.focus),
	function: view.picked && [view.picked.number], ...searchFields(),
});

function restoreView(asked) {
	view.inverted = data.inverted !== asked.has("flipped");
	view.measure = data.differential && asked.has("before") ? "before" : "weight";
	restoreSearch(asked);
	find(functions[numbersIn(asked, "function")[0]]);
	zoom(nodeAt(view.inverted ? invertedRoot : root, numbersIn(asked, "frame")));
}

const legend = data.differential ? { down2: "smaller share", same: "unchanged", up2: "larger share" } :
	{ t0: "task", u0: "user", i0: "inlined", k0: "kernel", n0: "no name", ...data.inverse && { f0: "folded" } };
$("legend").append(...Object.entries(legend).map(([colour, text]) => element("span", colour, text)));
$("summary").textContent = `${data.event} \u00b7 ${formatCount(root.samples)} samples \u00b7 ${amount(root.weight)}`;
$("before").hidden = !data.differential;

$("invert").onclick = invert;
$("before").onclick = swapProfiles;
addEventListener("resize", draw);
bindFlames(describe, zoom);
bindKeys(document, { i: invert, b: swapProfiles, ...bindSearch(() => { find(); draw(); }) });
keepViewInUrl(viewFields, restoreView);
