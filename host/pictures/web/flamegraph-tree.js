// The tree of stacks, its inverse, and sums over both. Nothing here recurses or touches the page.

const MEASURES = ["weight", "samples", "before"];
const FIELDS_PER_NODE = 2 + MEASURES.length;

const labels = data.labels.map(([name, file, shade]) => (
	{ name, file, shade, key: (shade[0] === "k" ? "k " : "u ") + name }));

function newNode(label, parent) {
	return { label, parent, depth: parent ? parent.depth + 1 : 0, weight: 0, samples: 0, before: 0 };
}

// All nodes, each before its children. Their "self" is what is not in any child.
function readNodes() {
	const nodes = [], open = [];
	for (let at = 0; at < data.nodes.length; at += FIELDS_PER_NODE) {
		const depth = data.nodes[at + 1], parent = open[depth - 1];
		const node = open[depth] = newNode(labels[data.nodes[at]], parent);
		node.children = [];
		node.self = {};
		MEASURES.forEach((measure, i) => {
			node.self[measure] = node[measure] = data.nodes[at + 2 + i];
			if (parent)
				parent.self[measure] -= node[measure];
		});
		parent?.children.push(node);
		nodes.push(node);
	}
	return nodes;
}

const nodes = readNodes();
const root = nodes[0];
const leaves = nodes.filter((node) => node.self.weight > 0 || node.self.before > 0);

// The inverse tree would be far larger, so its nodes are made as they come into view. Each holds
// the leaves whose stacks run through it, with how far up each stack it is.
const invertedRoot = { ...root, children: null, walks: leaves.map((leaf) => [leaf, leaf]) };

function childrenOf(node) {
	if (node.children)
		return node.children;
	const byKey = new Map();
	for (const [leaf, at] of node.walks) {
		if (at === root)
			continue;
		if (!byKey.has(at.label.key))
			byKey.set(at.label.key, { ...newNode(at.label, node), walks: [] });
		const child = byKey.get(at.label.key);
		child.walks.push([leaf, at.parent]);
		for (const measure of MEASURES)
			child[measure] += leaf.self[measure];
	}
	node.children = [...byKey.values()].sort((a, b) => b.weight - a.weight);
	return node.children;
}

const share = (node, measure) => (root[measure] ? node[measure] / root[measure] : 0);
const change = (node) => share(node, "weight") - share(node, "before");

// The share of the stacks that have one of these labels: each counts once, however many it has.
function shareWith(matches, measure) {
	let sum = 0, matchDepth = Infinity;
	for (const node of nodes) {
		if (node.depth > matchDepth)
			continue;
		matchDepth = matches.has(node.label) ? node.depth : Infinity;
		if (matches.has(node.label))
			sum += share(node, measure);
	}
	return sum;
}

