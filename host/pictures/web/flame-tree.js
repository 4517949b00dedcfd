// Trees of stacks, their inverses, and sums over them. Nothing here recurses or touches the page.

const MEASURES = ["weight", "samples", "before"];

// A function is a name in a file, inlined or not. Tasks and the like are functions without a file.
const functions = [], functionsByName = new Map();

function functionOf(name, file, kind) {
	const namesakes = functionsByName.get(name) ?? [], isTask = kind === "t";
	let func = namesakes.find((each) => each.file === file && each.isTask === isTask);
	if (!func) {
		func = { name, file, isTask, isFold: kind === "f", number: functions.length };
		functions.push(func);
		functionsByName.set(name, [...namesakes, func]);
	}
	return func;
}

// With its file, where the name alone would not tell it from another.
const shownName = ({ name, file }) => (
	file && functionsByName.get(name).some((each) => each.file && each.file !== file) ? `${name} (${file})` : name);

const newNode = ({ func, shade }, parent) => (
	{ func, shade, parent, depth: parent ? parent.depth + 1 : 0, weight: 0, samples: 0, before: 0 });

// All nodes of a flames_as_json(), each before its children. Their "self" is what is in no child.
function readTree(tree) {
	const labels = tree.labels.map(([name, file, shade]) => ({ func: functionOf(name, file, shade[0]), shade }));
	const open = [];
	return tree.nodes.split(" ").map((text) => {
		const [label, depth, ...values] = text.split(",").map(Number), parent = open[depth - 1];
		const node = open[depth] = { ...newNode(labels[label], parent), children: [], self: {} };
		MEASURES.forEach((measure, i) => {
			node.self[measure] = node[measure] = values[i];
			if (parent)
				parent.self[measure] -= node[measure];
		});
		parent?.children.push(node);
		return node;
	});
}

// The root of the inverse of what lies under a node. That tree would be far larger, so its nodes
// are made as they come into view. Each holds the leaves whose stacks run through it, with how far
// up each stack it is.
function inverseUnder(top) {
	const walks = [];
	for (const pending = [top]; pending.length;) {
		const node = pending.pop();
		if (node.self.weight > 0 || node.self.before > 0)
			walks.push([node, node]);
		for (const child of node.children)
			pending.push(child);
	}
	return { ...top, children: null, self: null, walks };
}

function childrenOf(node) {
	if (node.children)
		return node.children;
	const byFunction = new Map();
	for (const [leaf, at] of node.walks) {
		if (!at.parent)
			continue;
		if (!byFunction.has(at.func))
			byFunction.set(at.func, { ...newNode(at, node), walks: [] });
		const child = byFunction.get(at.func);
		child.walks.push([leaf, at.parent]);
		for (const measure of MEASURES)
			child[measure] += leaf.self[measure];
	}
	node.children = [...byFunction.values()].sort((a, b) => b.weight - a.weight);
	return node.children;
}

// Which child it is at each step from the root: how a URL names a node.
function wayTo(node) {
	const way = [];
	for (; node.parent; node = node.parent)
		way.unshift(childrenOf(node.parent).indexOf(node));
	return way;
}

const nodeAt = (root, way) => way.reduce((node, index) => childrenOf(node)[index] ?? node, root);

// The sum of the stacks that have one of these functions: each counts once, however many it has.
function sumWith(nodes, matches, measure) {
	let sum = 0, matchDepth = Infinity;
	for (const node of nodes) {
		if (node.depth > matchDepth)
			continue;
		matchDepth = matches.has(node.func) ? node.depth : Infinity;
		if (matches.has(node.func))
			sum += node[measure];
	}
	return sum;
}

