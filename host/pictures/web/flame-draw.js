// Draws into #graph the frames that are wide enough to see, and lets the pointer and keys reach them.

const ROW = 20, NARROWEST = 0.5, NARROWEST_NAMED = 22;

const nodeOf = new WeakMap();
// The frames that are drawn: by node, and from left to right by depth. Tab stops at only the cursor.
const drawn = { boxes: new Map(), rows: [], cursor: null, downward: false };

const percent = (part) => `${(100 * part).toFixed(part && Math.abs(part) < 0.001 ? 2 : 1)}%`;

function moveCursor(node, takesFocus) {
	const old = drawn.boxes.get(drawn.cursor), box = drawn.boxes.get(node);
	drawn.cursor = node;
	box.tabIndex = 0;
	box.setAttribute("role", "button");
	if (takesFocus)
		box.focus({ preventScroll: true });
	if (old !== box) {
		old?.removeAttribute("tabindex");
		old?.removeAttribute("role");
	}
}

// The focus takes the whole width. classesOf() gives a node's colour.
function drawFlames({ focus, downward, measure = "weight", classesOf = (node) => node.shade }) {
	const graph = $("graph"), frames = document.createDocumentFragment(), pixels = graph.clientWidth;
	const hadFocus = graph.contains(document.activeElement), isSameView = focus === drawn.focus;
	Object.assign(drawn, { boxes: new Map(), rows: [], focus, downward });

	function add(node, left, part) {
		const box = element("div", `frame ${classesOf(node)}`, part * pixels >= NARROWEST_NAMED ? shownName(node.func) : "");
		box.classList.toggle("outer", node.depth < focus.depth);
		box.style.left = `${100 * left}%`;
		box.style.width = `calc(${100 * part}% - ${part * pixels > 3 ? 1 : 0}px)`;
		box.style[downward ? "top" : "bottom"] = `${node.depth * ROW}px`;
		nodeOf.set(box, node);
		drawn.boxes.set(node, box);
		(drawn.rows[node.depth] ??= []).push(node);
		frames.append(box);
	}

	for (let node = focus.parent; node; node = node.parent)
		add(node, 0, 1);
	// A queue, so that each row fills from the left.
	const queue = focus[measure] ? [[focus, 0]] : [];
	for (let [node, left] of queue) {
		add(node, left, node[measure] / focus[measure]);
		for (const child of childrenOf(node)) {
			const part = child[measure] / focus[measure];
			if (part * pixels >= NARROWEST)
				queue.push([child, left]);
			left += part;
		}
	}
	graph.classList.toggle("inverted", downward);
	graph.style.height = `${drawn.rows.length * ROW}px`;
	graph.replaceChildren(frames);
	if (queue.length)
		moveCursor(isSameView && drawn.boxes.has(drawn.cursor) ? drawn.cursor : focus, hadFocus);
}

// describe() gives the lines of a node's tooltip. Other elements may stand for nodes too.
function bindFlames(describe, zoom) {
	const nodeFor = (event) => nodeOf.get(event.target.closest?.(".frame, .rank"));
	const widest = (nodes) => nodes.filter((node) => drawn.boxes.has(node))
		.sort((a, b) => drawn.boxes.get(b).offsetWidth - drawn.boxes.get(a).offsetWidth)[0];
	const along = (step) => (node) => drawn.rows[node.depth][drawn.rows[node.depth].indexOf(node) + step];
	const across = (isDown) => (node) => (isDown === drawn.downward ? widest(childrenOf(node)) : node.parent);
	const go = (next) => () => moveCursor(next(drawn.cursor) ?? drawn.cursor, true);
	const zoomToCursor = () => zoom(drawn.cursor);

	$("graph").onclick = (event) => nodeFor(event) && zoom(nodeFor(event));
	bindKeys($("graph"), {
		ArrowLeft: go(along(-1)), ArrowRight: go(along(1)), ArrowUp: go(across(false)), ArrowDown: go(across(true)),
		Enter: zoomToCursor, " ": zoomToCursor,
	});
	document.addEventListener("mousemove", (event) => showTip(event, nodeFor(event) && describe(nodeFor(event))));
	document.addEventListener("focusout", () => { $("tip").hidden = true; });
	document.addEventListener("focusin", (event) => {
		const { target } = event, node = nodeFor(event);
		if (!node || !target.matches(":focus-visible"))
			return;
		target.scrollIntoView({ block: "nearest" });
		const { left, bottom } = target.getBoundingClientRect();
		target.setAttribute("aria-label", describe(node).filter(Boolean).join(", "));
		showTip({ clientX: left, clientY: bottom - ROW / 2 }, describe(node));
	});
}

