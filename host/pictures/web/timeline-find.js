// The ways to a span: by search, by length, and step by step.

const LONGEST_KEPT = 100;
const shownRows = () => view.shown.flatMap((group) => group.rows);

// Spans by their names. If none has the text, then by their details, such as a path, and their task.
function matchTest(pattern) {
	const byLabel = labels.map((label) => pattern.test(label.name));
	if (byLabel.includes(true))
		return (row, i) => byLabel[row.label[i]];
	const byDetail = details.map((text) => pattern.test(text));
	const byGroup = new Set(groups.filter((group) => pattern.test(group.place)));
	return (row, i) => byDetail[row.detail[i]] || byGroup.has(row.group);
}

function eachMatch(rows, take) {
	for (const row of rows)
		for (let index = 0; index < row.count; index++)
			if (view.isMatch(row, index))
				take(row, index);
}

function search() {
	const text = $("search").value, pattern = text && patternOf(text);
	let count = 0;
	layOut();
	view.isMatch = pattern ? matchTest(pattern) : null;
	eachMatch(pattern ? shownRows() : [], () => count++);
	$("found").textContent = pattern ? `${formatCount(count)} found` : text && "not a valid pattern";
	$("longest").textContent = pattern ? "Longest match" : "Longest wait";
}

// Matches go by time, and those of one time by row.
function goToMatch(direction) {
	const keyOf = (row, index) => [row.start[index], row.number, index];
	const order = (a, b) => direction * (a[0] - b[0] || a[1] - b[1] || a[2] - b[2]);
	const here = view.picked ? keyOf(view.picked.row, view.picked.index) : [direction > 0 ? view.from : view.to, -1, 0];
	let next = null, first = null;
	eachMatch(view.isMatch ? shownRows() : [], (row, index) => {
		const key = keyOf(row, index);
		if (!first || order(key, first) < 0)
			first = key;
		if (order(key, here) > 0 && (!next || order(key, next) < 0))
			next = key;
	});
	if (!first)
		return;
	const [, number, index] = next ?? first, picked = { row: allRows[number], index };
	reveal(picked.row);
	zoomTo(timesOf(picked), 10);
	select({ picked });
}

// Of the selected task or of all that are shown: the longest matches, or without a search waits.
function listLongest() {
	const among = view.task ? [view.task] : view.shown, lengthOf = ({ times }) => times[1] - times[0];
	const longestOf = (list) => list.sort((a, b) => lengthOf(b) - lengthOf(a)).slice(0, LONGEST_KEPT);
	if (!view.isMatch)
		return longestOf(among.flatMap((group) => group.waits.map((times) => ({ group, times }))));
	let list = [], least = 0;
	eachMatch(among.flatMap((group) => group.rows), (row, index) => {
		if (row.end[index] - row.start[index] <= least)
			return;
		if (list.push({ group: row.group, row, index, times: timesOf({ row, index }) }) > 2 * LONGEST_KEPT)
			least = lengthOf((list = longestOf(list)).at(-1));
	});
	return longestOf(list);
}

// Counts from 1, and starts over after the last. Returns whether there is any.
function selectLongest(rank) {
	const list = listLongest();
	rank = list[rank - 1] ? rank : 1;
	const longest = list[rank - 1];
	select(longest ? { rank, longest, range: longest.times, picked: longest.row ? longest : null } : {});
	return !!longest;
}

function goToLongest() {
	if (!selectLongest(view.rank + 1)) {
		$("picked").textContent = `${view.task?.place ?? "What is shown"} has no ` +
			(view.isMatch ? "match with a length" : "known wait: waits need --off-cpu or sched:sched_switch");
		return;
	}
	reveal(view.longest.row ?? view.longest.group.rows[0]);
	zoomTo(view.range, 2);
}

// To the span that many rows down and that many spans on. Without one, to the first row in view.
function step(down, on) {
	const rows = view.shown.flatMap(rowsOf), { picked } = view;
	const visible = (group) => group.top + group.height > scroller.scrollTop;
	const start = picked?.row ?? (view.longest?.group ?? view.task ?? view.shown.find(visible))?.rows[0];
	const at = rows.indexOf(start) < 0 ? rows.indexOf(start?.group.rows[0]) : rows.indexOf(start);
	const row = rows[picked ? at + down : at] ?? rows[Math.max(at, 0)];
	if (!row)
		return;
	const [from, to] = picked ? timesOf(picked) : [view.from, view.to];
	const next = row === picked?.row ? { row, index: Math.min(Math.max(picked.index + on, 0), row.count - 1) } :
		spanNear(row, (Math.max(from, view.from) + Math.min(to, view.to)) / 2, Infinity);
	reveal(row);
	if (row.end[next.index] < view.from || row.start[next.index] > view.to)
		showAround(row.start[next.index], view.to - view.from);
	view.pointer = null;
	scroller.focus();
	select({ picked: next, task: taskOf(row.group) });
}

