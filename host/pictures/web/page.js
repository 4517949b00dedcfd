// What both pictures share. Names from a device reach the page only through textContent.
"use strict";

const $ = (id) => document.getElementById(id);
const data = JSON.parse($("data").textContent);

// With its namespace, as the page may lie in an SVG file.
function element(tag, className = "", text = "") {
	const made = document.createElementNS("http://www.w3.org/1999/xhtml", tag);
	made.className = className;
	made.textContent = text;
	return made;
}

const formatCount = (count) => count.toLocaleString("en-US");

const TIME_UNITS = [[1e9, "s"], [1e6, "ms"], [1e3, "\u00b5s"], [1, "ns"]];
const timeUnit = (ns) => TIME_UNITS.find(([size]) => Math.abs(ns) >= size) ?? TIME_UNITS.at(-1);

function formatDuration(ns) {
	const [size, unit] = timeUnit(ns);
	return `${Number((ns / size).toPrecision(4))} ${unit}`;
}

// Shows the lines beside the pointer, or hides the tooltip if there are none.
function showTip(event, lines = []) {
	const tip = $("tip"), gap = 14;
	tip.hidden = !lines.length;
	tip.replaceChildren(...lines.filter(Boolean).map((line) => element("div", "", line)));
	tip.style.left = tip.style.top = "0";
	const x = Math.min(event.clientX + gap, innerWidth - tip.offsetWidth - gap);
	const below = event.clientY + gap + tip.offsetHeight < innerHeight;
	tip.style.left = `${Math.max(x, 0)}px`;
	tip.style.top = `${below ? event.clientY + gap : event.clientY - gap - tip.offsetHeight}px`;
}

// A test for names: true for those that hold the text or match it as a regular expression.
function matcher(text) {
	let pattern = null;
	try {
		pattern = new RegExp(text, "i");
	} catch {
		// Half-typed, or a name such as "operator(": it is plain text.
	}
	return (name) => name.toLowerCase().includes(text.toLowerCase()) || !!pattern?.test(name);
}

// Runs actions[key] for keys pressed outside the text fields. "/" goes to the search.
function bindKeys(actions) {
	document.addEventListener("keydown", (event) => {
		if (event.target.localName === "input") {
			if (event.key === "Escape")
				event.target.blur();
			return;
		}
		const action = event.key === "/" ? () => $("search").select() : actions[event.key];
		if (action && !event.ctrlKey && !event.metaKey && !event.altKey) {
			event.preventDefault();
			action();
		}
	});
}

if ($("still")) {
	$("still").remove();
	$("live").removeAttribute("display");
	document.documentElement.removeAttribute("viewBox");
	document.documentElement.setAttribute("width", "100%");
	document.documentElement.setAttribute("height", "100%");
}
$("title").textContent = data.title;

