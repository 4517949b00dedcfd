// SPDX-License-Identifier: MIT
/* Inlined functions that have no linkage name, and whose last words are alike. */
#define INLINE inline __attribute__((always_inline))

volatile unsigned int sink;

namespace media {
namespace {
struct Parser {
	struct Cursor;
	static INLINE void run() { sink = sink * 3; }
};

struct Parser::Cursor {
	INLINE void run();
};

void Parser::Cursor::run() { sink = sink * 5; }

template <int N> struct Painter {
	static INLINE void run() { sink = sink * N; }
};
}

static INLINE void run() { sink = sink * 11; }
}

int main()
{
	auto first = []() __attribute__((always_inline)) { sink = sink * 13; };
	auto second = []() __attribute__((always_inline)) { sink = sink * 17; };

	media::Parser::run();
	media::Parser::Cursor().run();
	media::Painter<7>::run();
	media::run();
	first();
	second();
}
