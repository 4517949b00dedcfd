// What the pointer and the keys do, and what the URL keeps.

const POINTER_SLACK = 3, KEY_ZOOM = 1.5, KEY_MOVE = 0.15, SPAN_ROOM = 1.3;
let drag = null;

// What is under the pointer.
function locate(event) {
	const bounds = scroller.getBoundingClientRect(), x = event.clientX - bounds.left, y = event.clientY - bounds.top;
	const onSheet = y - TOP + scroller.scrollTop;
	const group = y >= TOP && view.shown.find(({ top, height }) => onSheet >= top && onSheet < top + height);
	const row = group && x >= NAMES_WIDTH && rowsOf(group)[Math.floor((onSheet - group.top - GROUP_PADDING) / ROW)];
	return { x, y, group, span: row ? spanNear(row, timeAt(x), POINTER_SLACK * perPixel()) : null };
}

function hover(event) {
	const { x, group, span } = locate(event), onName = group && x < NAMES_WIDTH;
	view.pointer = x;
	scroller.style.cursor = span || onName ? "pointer" : "";
	if (onName && group.kind === "task")
		showTip(event, [group.title, `tid ${group.id}, pid ${group.pid}`, group.busy && `busy for ${formatDuration(group.busy)}`]);
	else
		showTip(event, span ? describe(span) : []);
}

// On the overview a drag picks what to show, on the ruler it measures, and elsewhere it moves.
function dragTo(event) {
	const { x, y } = locate(event), wholeTimeAt = (at) => (at - NAMES_WIDTH) / (view.width - NAMES_WIDTH) * data.length;
	drag.moved ||= Math.hypot(x - drag.x, y - drag.y) > POINTER_SLACK;
	if (!drag.moved)
		return;
	showTip(event);
	if (drag.y < OVERVIEW_HEIGHT) {
		show(wholeTimeAt(Math.min(x, drag.x)), wholeTimeAt(Math.max(x, drag.x)));
	} else if (drag.y < TOP || drag.shift) {
		measure(drag.time, timeAt(x));
	} else {
		move(drag.time - timeAt(x));
		scroller.scrollTop = drag.scrolled + drag.y - y;
	}
}

function click({ x, y, group, span }) {
	if (y < OVERVIEW_HEIGHT) {
		showAround((x - NAMES_WIDTH) / (view.width - NAMES_WIDTH) * data.length, view.to - view.from);
	} else if (group && x < NAMES_WIDTH) {
		toggleFold(group);
		select({ task: taskOf(group) });
	} else {
		select({ picked: span, task: taskOf(span?.row.group) });
	}
}

function zoomToSelection() {
	const times = view.range ?? (view.picked && timesOf(view.picked));
	if (times && times[1] > times[0])
		zoomTo(times, SPAN_ROOM);
	else if (times)
		showAround(times[0], (view.to - view.from) / 8);
}

// About the pointer, or else the selected span.
function zoomByKey(factor) {
	const [from, to] = view.picked ? timesOf(view.picked) : [view.from, view.to];
	const middle = (Math.max(from, view.from) + Math.min(to, view.to)) / 2;
	zoom(factor, view.pointer ? timeAt(Math.max(view.pointer, NAMES_WIDTH)) : Math.min(Math.max(middle, view.from), view.to));
}

function bindPointer() {
	scroller.onscroll = redraw;
	scroller.onpointerleave = (event) => {
		view.pointer = null;
		showTip(event);
	};
	scroller.onpointerdown = (event) => {
		const place = locate(event);
		if (event.button || place.x >= view.width)
			return;
		drag = { ...place, time: timeAt(place.x), scrolled: scroller.scrollTop, shift: event.shiftKey };
		scroller.setPointerCapture(event.pointerId);
	};
	scroller.onpointermove = (event) => (drag ? dragTo(event) : hover(event));
	scroller.onpointercancel = () => { drag = null; };
	scroller.onpointerup = () => {
		if (drag && !drag.moved)
			click(drag);
		drag = null;
	};
	scroller.ondblclick = (event) => locate(event).span && zoomToSelection();
	scroller.addEventListener("wheel", (event) => {
		const { x, y } = locate(event), sideways = Math.abs(event.deltaX) > Math.abs(event.deltaY);
		if (event.ctrlKey || event.metaKey || (y < TOP && !sideways))
			zoom(Math.exp(Math.max(Math.min(event.deltaY, 40), -40) / 100), timeAt(x));
		else if (sideways || event.shiftKey)
			move((event.deltaX || event.deltaY) * perPixel());
		else
			return;
		event.preventDefault();
	}, { passive: false });
}

function bindControls() {
	const pan = (direction) => () => move(direction * KEY_MOVE * (view.to - view.from));
	const along = (direction) => () => (view.picked ? step(0, direction) : pan(direction)());
	const selectedGroup = () => view.picked?.row.group ?? view.longest?.group ?? view.task;

	// The list of the longest is another now, and the selected task may be hidden.
	function searchAgain() {
		search();
		select({ task: view.shown.includes(view.task) ? view.task : null });
	}

	$("search").onkeydown = (event) => { if (event.key === "Enter") goToMatch(event.shiftKey ? -1 : 1); };
	$("filter").oninput = searchAgain;
	$("longest").onclick = goToLongest;
	$("stretch").onfocus = () => $("stretch").select();
	new ResizeObserver(fitWindow).observe(scroller);
	matchMedia("(prefers-color-scheme: dark)").onchange = fitWindow;
	bindKeys(document, {
		w: () => zoomByKey(1 / KEY_ZOOM), s: () => zoomByKey(KEY_ZOOM), a: pan(-1), d: pan(1),
		f: zoomToSelection, l: goToLongest,
		m: () => measure(...view.picked ? timesOf(view.picked) : [view.from, view.to]),
		ArrowLeft: along(-1), ArrowRight: along(1), ArrowUp: () => step(-1, 0), ArrowDown: () => step(1, 0),
		Enter: () => selectedGroup() && toggleFold(selectedGroup()),
		...bindSearch(searchAgain),
	});
}

const viewFields = () => ({
	view: view.to - view.from < data.length + 2 * MARGIN && [view.from, view.to],
	top: Math.round(scroller.scrollTop),
	toggled: [...groups.keys()].filter((i) => groups[i].unfolded !== groups[i].startsUnfolded),
	...searchFields(), filter: $("filter").value, task: view.task && [groups.indexOf(view.task)],
	...view.rank ? { longest: view.rank } :
		{ span: view.picked && [view.picked.row.number, view.picked.index], stretch: view.range },
});

function restoreView(asked) {
	const [from = -Infinity, to = Infinity] = numbersIn(asked, "view"), toggled = new Set(numbersIn(asked, "toggled"));
	const [number, index] = numbersIn(asked, "span"), row = allRows[number], stretch = numbersIn(asked, "stretch");
	groups.forEach((group, i) => { group.unfolded = group.startsUnfolded !== toggled.has(i); });
	restoreSearch(asked);
	$("filter").value = asked.get("filter") ?? "";
	search();
	show(from, to);
	scroller.scrollTop = numbersIn(asked, "top")[0] ?? 0;
	select({
		task: taskOf(groups[numbersIn(asked, "task")[0]]),
		picked: index >= 0 && index < row?.count ? { row, index } : null,
	});
	if (asked.has("longest"))
		selectLongest(numbersIn(asked, "longest")[0]);
	else if (stretch.length === 2)
		measure(...stretch);
}

loadSpans().then(() => {
	const tasks = groups.filter(taskOf), count = allRows.reduce((sum, row) => sum + row.count, 0);
	chooseFirstFolds();
	bindPointer();
	bindControls();
	fitWindow();
	keepViewInUrl(viewFields, restoreView);
	$("summary").textContent = `${formatDuration(data.length)} \u00b7 ${formatCount(tasks.length)} ` +
		`${tasks.length === 1 ? "task" : "tasks"} \u00b7 ${formatCount(count)} spans and events`;
});
