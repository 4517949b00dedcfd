// For test_page_access.py: each text of a page, with its contrast as WCAG 2 defines it.

const sample = new OffscreenCanvas(1, 1).getContext("2d", { willReadFrequently: true });

// The colour that these layers give, the lowest first.
function blend(...layers) {
	for (const [colour, opacity] of [["white", 1], ...layers]) {
		Object.assign(sample, { fillStyle: colour, globalAlpha: opacity });
		sample.fillRect(0, 0, 1, 1);
	}
	return [...sample.getImageData(0, 0, 1, 1).data];
}

function luminance(channels) {
	const [red, green, blue] = channels.map((value) => (
		value / 255 <= 0.04045 ? value / 255 / 12.92 : ((value / 255 + 0.055) / 1.055) ** 2.4));
	return 0.2126 * red + 0.7152 * green + 0.0722 * blue;
}

function contrast(...colours) {
	const [dark, light] = colours.map(luminance).sort((a, b) => a - b);
	return (light + 0.05) / (dark + 0.05);
}

// Over a gradient, the worst of its colours counts.
function ofElement(element, pseudo) {
	const chain = [], layers = [], gradients = ["transparent"];
	let opacity = 1;
	for (let each = element; each; each = each.parentElement)
		chain.unshift(getComputedStyle(each));
	for (const style of chain) {
		layers.push([style.backgroundColor, opacity *= style.opacity]);
		gradients.push(...style.backgroundImage.match(/rgba?\(.*?\)/g) ?? []);
	}
	const { color } = getComputedStyle(element, pseudo);
	return Math.min(...gradients.map((colour) => (
		contrast(blend(...layers, [colour, opacity]), blend(...layers, [colour, opacity], [color, opacity])))));
}

// One frame in each colour of the style sheet, whether or not this recording has it.
const extras = [...document.styleSheets[0].cssRules].filter((rule) => rule.style?.fill && rule.selectorText[0] === ".")
	.map((rule) => element("div", `frame ${rule.selectorText.match(/\w+/)[0]}`, rule.selectorText));
$("graph")?.append(...extras);

const ratios = [];
for (const each of document.querySelectorAll("body *")) {
	const text = [...each.childNodes].filter((node) => node.nodeType === Node.TEXT_NODE).map((node) => node.data).join("");
	if (each.checkVisibility() && (text.trim() || each.localName === "input"))
		ratios.push([text || each.id, ofElement(each)]);
	if (each.placeholder)
		ratios.push([each.placeholder, ofElement(each, "::placeholder")]);
}
extras.forEach((each) => each.remove());

// On the canvas: against each pixel that lies under the text as it is written.
if ($("canvas")) {
	pen.fillText = (text, x, y) => {
		const width = Math.max(pen.measureText(text).width, 1), under = new Set();
		const { data } = pen.getImageData(pen.textAlign === "right" ? x - width : x, y - 4, width, 8);
		for (let at = 0; at < data.length; at += 4)
			if (data[at + 3] === 255)
				under.add(`rgb(${data.slice(at, at + 3).join(" ")})`);
		for (const colour of under)
			ratios.push([text, contrast(blend([colour, 1]), blend([colour, 1], [pen.fillStyle, pen.globalAlpha]))]);
	};
	draw();
	delete pen.fillText;
	for (const [style, [hue, spread, saturation, lightness]] of Object.entries(COLOURS))
		for (let more = 0; more <= spread && !INSTANT_STYLES.has(style) && style !== "counter"; more += 5)
			ratios.push([style, contrast(blend([SPAN_INK, 1]), blend([`hsl(${hue + more} ${saturation}% ${lightness}%)`, 1]))]);
}
return ratios;
