/* The binary form: frozen bytes, reading in slices, and damage. */
#include <stdio.h>

#include "core/base/envelope.h"
#include "core/countmin/countmin.h"
#include "unit/filter_support.h"

typedef struct Frozen
{
	BbRecipe recipe;
	const char *hex;
} Frozen;

/* Of the numbers 1 to 10; the last two are lists. These must stay readable for ever. */
static const Frozen frozen[] = {
	{{&bb_kind_blocked, 10, 0.01},
	 "46010100010000009c0aec68e4928a626e0000000000000000000000000000000a00000000000000"
	 "7b14ae47e17a843f010000000000000006010000000000000a0000000ad7233c0a00000038000000"
	 "1c0000000205804000000800100000100008020060420000010100720020082200060a1200960000"
	 "001002000028100020000240000003815200000040024001"},
	{{&bb_kind_classic, 10, 0.01},
	 "460102000100000068e1c952431883766e0000000000000000000000000000000a00000000000000"
	 "7b14ae47e17a843f020000000000000007010000000000000a0000000ad7233c0a00000038000000"
	 "ca56d0aa14854756a2a6497966690f02"},
	{{&bb_kind_counting, 10, 0.01},
	 "460103000100000024ca6468e27e18006e0000000000000000000000000000000a00000000000000"
	 "7b14ae47e17a843f010000000000000006010000000000000a0000000ad7233c0a0000002e000000"
	 "20010000001100000110300020100030000100000000100110110010020000010211100002011221"
	 "010200100110110000000010200020001001000101100110"},
	{{&bb_kind_cuckoo, 10, 0.01},
	 "4601040001000000cb231fcc76b15a086e0000000000000000000000000000000a00000000000000"
	 "7b14ae47e17a843f0a0000000000000008010000000000000a0000000ad7233c0a0000000a000000"
	 "940000006a120000000000000900000082000000c20f00006f000000e5000000000000006c000000"
	 "0000000000000000"},
	{{&bb_kind_ribbon, 10, 0.01},
	 "46010500010000006b73832ba5e7aa786e0000000000000000000000000000000a00000000000000"
	 "7b14ae47e17a843f020000000000000007010000000000000a0000000ad7233c0a0000000a000000"
	 "2004000100400400200c00000044000000088004000400002000800400c00400200c000500800000"
	 "0004800000040400000c000500040400000000000000000000000000000000000000000000000000"
	 "000000000000000000000000000000000000000000000000000000000000000000000000007f0000"
	 "00"},
	{{&bb_kind_blocked, 10, 1e-5},
	 "46010100010000006ecdf3a2dd5f1cee6e0000000000000000000000000000000a00000000000000"
	 "f168e388b5f8e43e010000000000000008020000000000000a000000acc527370a00000093000000"
	 "1c01000007058048400049001000001000080200604200000901007200200922000e8a1200960000"
	 "00100300002810002000224040800389520000804002440120208010000000000190810148020001"
	 "0101a40000080131402480920882200012420009001000200000408a080803602080141212800080"
	 "0805411800028020"},
	{{&bb_kind_blocked, 1000, 0.01},
	 "460201000100000054b434687e0836306e000000000000000000000000000000e803000000000000"
	 "7b14ae47e17a843f14000000000000000601000002000000e80300000ad7233c0a0000000a000000"
	 "9704751988af600743e2ee915cc686202e79db643559bc2f7d2ef4c12920924d3b676347da4b996b"
	 "af96b5d6581e67818ca7aa39aae9038efedc7606153dfba178715ed90a2922ca752897a8e91bade6"},
	{{&bb_kind_classic, 1000, 0.01},
	 "46020200010000005383fba1ac0951116e000000000000000000000000000000e803000000000000"
	 "7b14ae47e17a843f96000000000000000701000002000000e80300000ad7233c0a0000000a000000"
	 "4ac405fbb7034400069c6dd3b4cd8a3d53262cd578ecc906d791f1da210d2baa1b776c9bf6c5d40f"
	 "160b491803798a00721e622c39342f12db41cbf3ada885c8e6d7eadf801d341bd4850920eb531b16"
	 "b28f7f259329e130556e3f9718717e0e79dff0068cd2873939e5b1ee9520e9240c8b48b239583d5b"
	 "59dceab5fc016b9fc1b66a4810d219b42c5a1106cbe67ebaa8c0766ca02008dea5778b5396e235e5"},
};

/* The first of those, intersected with one of 4 to 13; and a list that counts 1, 2 and many of 3.
 */
static const char frozen_intersection[] =
	"4602010001000000192764af17f96d286e0000000000000000000000000000000a00000000000000"
	"7b14ae47e17a843f010000000a00000006010000040000000a0000000ad7233c070000002a000000"
	"18000000020580000000000010000010000002006042000001010062002008020006020200860000"
	"000002000028100020000240000003011000000040004001";
static const char frozen_copies[] =
	"4602040001000000e46eec1e1f2121fe6e000000000000000000000000000000e803000000000000"
	"7b14ae47e17a843f1e010000000000000a01000002000000e80300000ad7233c0300000006000000"
	"43e2ee915cc686202e79db643559bc2f7d2ef4c12920924d7d2ef4c12920924d7d2ef4c12920924d"
	"7d2ef4c12920924d";

static const char frozen_sketch[] =
	"4301020004000000be6f93d687ead8106e0000000000000000000000000000003700000000000000"
	"090000000000000014000000000000000f000000000000000b000000000000001200000000000000"
	"1a000000000000000a000000000000000100000000000000";

static BbBuffer
from_hex(const char *hex)
{
	BbBuffer value = {0};

	bb_buffer_grow(&value, strlen(hex) / 2);
	for (; *hex != '\0'; hex += 2)
		CHECK(sscanf(hex, "%2hhx", bb_buffer_extend(&value, 1)) == 1);
	return value;
}

TEST(frozen_filters_are_read_and_written_at_every_level)
{
	for (EACH_OF(vector, frozen))
	{
		BbFilter read = loaded(from_hex(vector->hex));
		BbFilter made = built(vector->recipe, 1, 11);

		CHECK(holds_all(&read, 1, 11) && measured_rate(&read, 10000) < 0.02);
		CHECK(same_bytes(bb_filter_write(&made), from_hex(vector->hex)));
	}

	BbFilter both = built(frozen->recipe, 1, 11);
	BbFilter other = built(frozen->recipe, 4, 14);
	BbFilter copies = built((BbRecipe){&bb_kind_cuckoo, 1000, 0.01}, 1, 4);

	bb_filter_intersect(&both, &other);
	for (int i = 0; i < 7; i++)
		add(&copies, 3, 4);
	CHECK(same_bytes(bb_filter_write(&both), from_hex(frozen_intersection)));
	CHECK(same_bytes(bb_filter_write(&copies), from_hex(frozen_copies)));
	both = loaded(from_hex(frozen_intersection));
	CHECK(holds_all(&both, 4, 11) && bb_filter_census(&both).keys == 7);

	BbCountmin sketch = bb_countmin_create(0.7, 0.2);

	sketch.key_type = number_keys;
	for (int64_t key = 1; key <= 10; key++)
		bb_countmin_add(&sketch, bb_hash_word(key), key);
	CHECK(same_bytes(bb_countmin_write(&sketch), from_hex(frozen_sketch)));
}

/* Large enough for several lines, segments and groups. The checksum stands for all the bytes. */
TEST(large_filters_have_frozen_checksums_at_every_level)
{
	static const uint64_t checksums[][2] = {
		{0x00BD9C0813FCFFF0, 0x8903B8144387827E}, {0xA7510A3125BBBBD4, 0x8985DE2880BB3018},
		{0x24F9B4662CB2B8EE, 0xADE4D4CC757E8B91}, {0xFAF76BD0837E2F96, 0x10A01ED961063C7B},
		{0xA26E58CBB3A96909, 0xD8C43DF43AF6A10C},
	};

	for (EACH_KIND(kind))
		for (int low = 0; low <= 1; low++)
		{
			BbFilter filter = built((BbRecipe){kind, 0, low ? 1e-9 : 0.01}, 1, 110001);

			CHECK(bb_load64(bb_filter_write(&filter).data + BB_CHECKSUM_OFFSET) ==
				  checksums[kind->code - 1][low]);
		}
}

TEST(a_probe_of_a_stored_filter_reads_a_few_slices)
{
	for (EACH_KIND(kind))
	{
		BbFilter filter = built((BbRecipe){kind, 0, 1e-4}, 0, 60000);
		BbBuffer value = bb_filter_write(&filter);
		BbSource source = test_stored_source(value.data, value.size);
		BbFilter opened = {0};

		for (uint64_t key = 59000; key < 61000; key++)
		{
			BbWindow window;

			test_host.fetches = 0;
			bb_window_open(&window, &source);
			bb_filter_open(&opened, &window);
			CHECK(bb_filter_contains(&opened, &window, hash_of(kind, key)) ==
				  holds_all(&filter, key, key + 1));
			CHECK(test_host.fetches <= (kind == &bb_kind_classic ? 14 : 3));
			bb_window_close(&window);
		}
	}
}

/* Do with a value all that SQL can. */
static void
use(const BbBuffer *value)
{
	BbSource source = bb_buffer_source(value);
	BbFilter filter = bb_filter_load(&source);
	BbFilter copy = bb_filter_copy(&filter);
	const BbKind *kind = filter.recipe.kind;

	if (kind == NULL)
		return;
	CHECK(bb_filter_summary(&filter).rate <= 1);
	(void) count_present(&filter, 0, 50);
	for (uint64_t key = 0; kind->remove != NULL && key < 50; key++)
		bb_filter_remove(&filter, hash_of(kind, key));
	bb_filter_unite(&filter, &copy);
	if (kind->insert != NULL)
	{
		add(&filter, 100, 200);
		CHECK(holds_all(&filter, 100, 200));
	}
	(void) bb_filter_write(&filter);
}

/* Gives whether the value was refused. */
static bool
is_refused(const BbBuffer *value, bool validate)
{
	jmp_buf *outer = test_host.on_failure;
	jmp_buf here;

	test_host.on_failure = &here;
	if (setjmp(here) != 0)
	{
		test_host.on_failure = outer;
		CHECK(test_host.fault == BB_BAD_BYTES);
		return true;
	}
	if (validate)
		bb_filter_validate(value->data, value->size);
	use(value);
	test_host.on_failure = outer;
	return false;
}

TEST(damaged_filters_are_refused_or_safe_to_use)
{
	for (EACH_OF(vector, frozen))
		for (size_t bit = 0; !is_spare_level() && bit < 4 * strlen(vector->hex); bit++)
		{
			BbBuffer value = from_hex(vector->hex);

			CHECK_FAILS(BB_BAD_BYTES, bb_filter_validate(value.data, bit / 8));
			value.data[bit / 8] ^= 1U << bit % 8;
			CHECK(is_refused(&value, true));

			/* As if it were damaged on disk, and then as if it were forged. */
			bool is_unreadable = is_refused(&value, false);

			bb_envelope_seal(value.data, value.size);
			CHECK(is_refused(&value, true) || !is_unreadable);
			test_host_reset();
		}
}

TEST(key_types_are_checked_and_named)
{
	static const char *const valid[][2] = {{"n", "number"},
										   {"[[u", "uuid[][]"},
										   {"(", "row()"},
										   {"(z[sr", "row(timestamptz, string[], row)"},
										   {"#0123456789abcde", "row(#0123456789abcde)"}};
	static const char *const invalid[] = {
		"q", "r", "nn", "[", "([", "(i", "((n", "#12", "[[[[[[[[[[[[[[[["};

	for (EACH_OF(pair, valid))
	{
		BbKeyType type = bb_key_type((*pair)[0], strlen((*pair)[0]));

		CHECK(bb_key_type_is_valid(&type) && strcmp(bb_key_type_name(&type).text, (*pair)[1]) == 0);
	}
	for (EACH_OF(letters, invalid))
	{
		BbKeyType type = bb_key_type(*letters, strlen(*letters));

		CHECK(!bb_key_type_is_valid(&type));
	}
}
