// What all pages share. Names from a device reach the page only through textContent.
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

const isPressed = (id) => $(id).getAttribute("aria-pressed") === "true";
const setPressed = (id, pressed) => $(id).setAttribute("aria-pressed", !!pressed);

// Finds the text as it stands, unless the button for patterns is down. null for a bad pattern.
function patternOf(text) {
	try {
		return new RegExp(isPressed("regex") ? text : text.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&"), "i");
	} catch {
		return null;
	}
}

const searchFields = () => ({ search: $("search").value, regex: isPressed("regex") });

function restoreSearch(asked) {
	$("search").value = asked.get("search") ?? "";
	setPressed("regex", asked.has("regex"));
}

// Returns the keys that work the search.
function bindSearch(onChange) {
	$("search").oninput = onChange;
	$("regex").onclick = () => {
		setPressed("regex", !isPressed("regex"));
		onChange();
	};
	return { "/": () => $("search").select() };
}

// Runs actions[key] for keys pressed within a node, unless what has the focus takes them.
function bindKeys(within, actions) {
	within.addEventListener("keydown", (event) => {
		const action = actions[event.key.length === 1 ? event.key.toLowerCase() : event.key];
		const isTaken = event.target.matches(event.key === "Enter" ? "input, button" : "input, #notes");
		if (action && !isTaken && !event.ctrlKey && !event.metaKey && !event.altKey) {
			event.preventDefault();
			action(event);
		}
	});
}

// The whole numbers in a field of the URL. A link may be cut short, or be to an older page.
const numbersIn = (asked, name) => (asked.get(name) ?? "").split("_").filter((text) => /^-?\d+$/.test(text)).map(Number);

// Keeps the view in the URL. fields() gives what differs from the first view, and restore() shows
// what a URLSearchParams asks for: so with an empty one it is Reset. Back undoes a click.
function keepViewInUrl(fields, restore) {
	const SCROLL_PAUSE = 250;
	const describe = () => new URLSearchParams(Object.entries(fields())
		.map(([name, value]) => [name, Array.isArray(value) ? value.join("_") : value === true ? 1 : value])
		.filter(([, value]) => value)).toString();
	let saved, timer;

	function save(isStep) {
		if (describe() !== saved)
			history[isStep ? "pushState" : "replaceState"](null, "", `#${saved = describe()}`);
	}

	function load() {
		$("tip").hidden = true;
		restore(new URLSearchParams(location.hash.slice(1)));
		saved = describe();
	}

	function reset() {
		for (const each of document.querySelectorAll("main, main *"))
			if (each.scrollTop || each.scrollLeft)
				each.scrollTo(0, 0);
		restore(new URLSearchParams());
		$("tip").hidden = true;
		save(true);
	}

	// Browsers limit how often the URL changes, so it waits for the end of each gesture.
	for (const type of ["pointerup", "mouseup", "click", "dblclick"])
		addEventListener(type, () => save(true));
	for (const type of ["input", "keyup"])
		addEventListener(type, (event) => save(event.key === "Enter"));
	for (const type of ["wheel", "scroll"])
		addEventListener(type, () => {
			clearTimeout(timer);
			timer = setTimeout(save, SCROLL_PAUSE);
		}, { capture: true, passive: true });
	addEventListener("hashchange", load);
	addEventListener("keydown", (event) => {
		if (event.key !== "Escape")
			return;
		if (event.target.localName === "input")
			event.target.blur();
		reset();
	});
	$("reset").onclick = reset;
	load();
}

if ($("still")) {
	$("still").remove();
	$("live").removeAttribute("display");
	document.documentElement.removeAttribute("viewBox");
	document.documentElement.setAttribute("width", "100%");
	document.documentElement.setAttribute("height", "100%");
}
$("title").textContent = data.title;
$("notes").append(...[...data.filters.length ? [`Filters: ${data.filters.join(" ")}`] : [], ...data.notes]
	.map((text) => element("div", "", text)));
$("notes").hidden = !$("notes").children.length;

