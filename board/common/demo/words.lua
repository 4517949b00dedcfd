-- Makes up a log, prints it, and ranks its words.
local words, counts = {}, {}

math.randomseed(1)
for line = 1, 3000 do
	local text = string.format("%06d sensor%d reads %.3f in zone%x", line, math.random(500),
		math.random() * 40, math.random(4000))
	for word in text:gmatch("%a%w+") do
		if not counts[word] then
			words[#words + 1] = word
		end
		counts[word] = (counts[word] or 0) + 1
	end
	io.write(text, "\n")
end
table.sort(words, function(a, b) return counts[a] > counts[b] end)
print("most frequent: " .. table.concat(words, " ", 1, 5))
