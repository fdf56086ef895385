/* Austin Appleby's MurmurHash3, which neither xxHash nor the server has in its 128-bit form. */
#include "core/key/hash.h"

#define FIRST_FACTOR UINT64_C(0x87C37B91114253D5)
#define SECOND_FACTOR UINT64_C(0x4CF5AD432745937F)

BB_INLINE uint64_t
rotate(uint64_t word, int bits)
{
	return word << bits | word >> (64 - bits);
}

BB_INLINE uint64_t
scramble_first(uint64_t word)
{
	return rotate(word * FIRST_FACTOR, 31) * SECOND_FACTOR;
}

BB_INLINE uint64_t
scramble_second(uint64_t word)
{
	return rotate(word * SECOND_FACTOR, 33) * FIRST_FACTOR;
}

BB_INLINE uint64_t
avalanche(uint64_t word)
{
	word = (word ^ word >> 33) * UINT64_C(0xFF51AFD7ED558CCD);
	word = (word ^ word >> 33) * UINT64_C(0xC4CEB9FE1A85EC53);
	return word ^ word >> 33;
}

/* The tail is what is left after the last 16 whole bytes, padded with zeros. */
BB_INLINE BbHash
finish(BbHash state, BbHash tail, size_t length)
{
	uint64_t second = state.second ^ scramble_second(tail.second) ^ length;
	uint64_t first = (state.first ^ scramble_first(tail.first) ^ length) + second;

	second = avalanche(first + second);
	first = avalanche(first) + second;
	return (BbHash){first, first + second};
}

BbHash
bb_murmur(const uint8_t *bytes, size_t length)
{
	BbHash state = {0, 0};
	BbHash tail = {0, 0};

	for (size_t i = 0; i < length / 16; i++, bytes += 16)
	{
		bb_pace(i);
		state.first ^= scramble_first(bb_load64(bytes));
		state.first = (rotate(state.first, 27) + state.second) * 5 + 0x52DCE729;
		state.second ^= scramble_second(bb_load64(bytes + 8));
		state.second = (rotate(state.second, 31) + state.first) * 5 + 0x38495AB5;
	}
	memcpy(&tail, bytes, length % 16);
	return finish(state, tail, length);
}

BbHash
bb_murmur_word(uint64_t word)
{
	return finish((BbHash){0, 0}, (BbHash){word, 0}, sizeof(word));
}
