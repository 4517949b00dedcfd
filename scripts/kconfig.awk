# Works out a configuration where kconfig-frontends is missing, as in Buildroot, Yocto and OpenWrt.
# It knows the part of the language that mote uses, and refuses the rest. Any POSIX awk runs it.
#
# usage: awk -v srctree=DIR [-v minimal=1] -f kconfig.awk SETTINGS
#
# Each setting is CONFIG_NAME=VALUE. Prints a .config or, with minimal, what differs from the defaults.

function refuse(why) {
	printf "%s\ninstall kconfig-frontends, or teach scripts/kconfig.awk\n", why >"/dev/stderr"
	failed = 1
	exit 1
}

function indent_of(line) {
	match(line, /^[ \t]*/)
	line = substr(line, 1, RLENGTH)
	gsub(/\t/, "        ", line)
	return length(line)
}

# Appends "VALUE [if CONDITION]" to one of the entry's lists.
function add(list, text,    n, at) {
	n = ++count[list, entry]
	at = index(text, " if ")
	item[list, entry, n] = at ? substr(text, 1, at - 1) : text
	condition[list, entry, n] = at ? substr(text, at + 4) : "y"
}

function begin_entry(name) {
	entry = name
	needs[entry] = depth ? needs[block[depth]] : "y"
}

function statement(word, rest,    target) {
	if (word == "config" || word == "menuconfig") {
		if (rest in needs)
			refuse(rest " is defined twice")
		begin_entry(symbols[++nr_symbols] = rest)
		if (block[depth] ~ /^choice/)
			choice_of[rest] = block[depth]
	} else if (word == "menu" || word == "choice" || word == "if") {
		begin_entry(word " " ++nr_blocks)
		block[++depth] = entry
		if (word == "if")
			statement("depends", "on " rest)
	} else if (word ~ /^end(menu|choice|if)$/) {
		depth--
	} else if (word ~ /^(bool|int|string)$/) {
		type[entry] = word
		if (rest != "")
			statement("prompt", rest)
	} else if (word == "prompt") {
		sub(/^"[^"]*"/, "y", rest)
		add("prompt", rest)
	} else if (word == "def_bool") {
		type[entry] = "bool"
		add("default", rest)
	} else if (word == "default" || word == "range") {
		add(word, rest)
	} else if (word == "depends") {
		needs[entry] = needs[entry] " && (" substr(rest, 4) ")"
	} else if (word == "select") {
		target = rest
		sub(/ .*/, "", target)
		rest = rest == target ? "y" : substr(rest, length(target) + 5)
		selected_by[target] = selected_by[target] entry " && (" rest ") || "
	} else if (word == "source") {
		read(substr(rest, 2, length(rest) - 2))
	} else if (word != "mainmenu") {
		refuse("cannot read '" word " " rest "' in a Kconfig file")
	}
}

function read(name,    path, line, word, in_help, status) {
	path = srctree "/" name
	while ((status = (getline line <path)) > 0) {
		if (line ~ /^[ \t]*(#|$)/ || in_help && indent_of(line) >= in_help)
			continue
		in_help = line ~ /^[ \t]*help$/ ? indent_of(line) + 1 : 0
		sub(/^[ \t]+/, "", line)
		word = line
		sub(/ .*/, "", word)
		if (!in_help)
			statement(word, substr(line, length(word) + 2))
	}
	if (status < 0)
		refuse("cannot read " path)
	close(path)
}

# For y and n, joined by !, && and || without brackets.
function reduce(bits) {
	while (gsub(/!n/, "y", bits) + gsub(/!y/, "n", bits))
		continue
	if (bits !~ /^[yn]((&&|[|][|])[yn])*$/)
		refuse("cannot work out an expression of the form '" bits "'")
	return ("|" bits "|") ~ /[|]y(&&y)*[|]/ ? "y" : "n"
}

function holds(expression,    bits, word, head) {
	while (match(expression, /[A-Za-z0-9_]+/)) {
		bits = bits substr(expression, 1, RSTART - 1)
		word = substr(expression, RSTART, RLENGTH)
		expression = substr(expression, RSTART + RLENGTH)
		bits = bits (value(word) == "y" ? "y" : "n")
	}
	bits = bits expression
	gsub(/ /, "", bits)
	while (match(bits, /[(][^()]*[)]/)) {
		head = substr(bits, 1, RSTART - 1)
		word = substr(bits, RSTART + 1, RLENGTH - 2)
		bits = substr(bits, RSTART + RLENGTH)
		bits = head reduce(word) bits
	}
	return reduce(bits) == "y"
}

# The first item of a list whose condition holds, or "".
function first(list, name,    n) {
	if (holds(needs[name]))
		for (n = 1; n <= count[list, name]; n++)
			if (holds(condition[list, name, n]))
				return item[list, name, n]
	return ""
}

function within_range(name, number,    limit) {
	if (split(first("range", name), limit, " ") != 2)
		return number
	if (number + 0 < value(limit[1]) + 0)
		return value(limit[1])
	return number + 0 > value(limit[2]) + 0 ? value(limit[2]) : number
}

function is_selected(name) {
	return holds(selected_by[name] "n")
}

function default_of(name,    given) {
	if (name in choice_of)
		return first("default", choice_of[name]) == name ? "y" : "n"
	given = first("default", name)
	if (type[name] == "bool")
		return given != "" && holds(given) || is_selected(name) ? "y" : "n"
	return type[name] == "int" && given != "" ? within_range(name, value(given)) : value(given)
}

function setting_of(name,    given) {
	if (name in choice_of && choice_of[name] in chosen)
		return chosen[choice_of[name]] == name ? "y" : "n"
	if (name in choice_of || !(name in setting) || first("prompt", name) == "")
		return ""
	given = setting[name]
	if (type[name] == "bool")
		return given ~ /^[yn]$/ && !is_selected(name) ? given : ""
	if (type[name] == "int")
		return given ~ /^-?(0|[1-9][0-9]*)$/ && within_range(name, given) == given ? given : ""
	return given ~ /^".*"$/ ? given : ""
}

# A word that is no symbol stands for itself.
function value(name,    found) {
	if (!(name in type))
		return name
	if (!(name in known)) {
		found = setting_of(name)
		found = found != "" ? found : default_of(name)
		known[name] = found
	}
	return known[name]
}

BEGIN {
	read("Kconfig")
}

match($0, /^CONFIG_[A-Z0-9_]+=/) {
	name = substr($0, 8, RLENGTH - 8)
	setting[name] = substr($0, RLENGTH + 1)
	if (name in choice_of && setting[name] == "y")
		chosen[choice_of[name]] = name
}

END {
	for (i = 1; !failed && i <= nr_symbols; i++) {
		name = symbols[i]
		if (value(name) == "" || minimal && value(name) == default_of(name))
			continue
		if (value(name) != "n")
			print "CONFIG_" name "=" value(name)
		else if (first("prompt", name) != "" && !(minimal && name in choice_of))
			print "# CONFIG_" name " is not set"
	}
}
