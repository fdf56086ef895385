/*
 * The per-connection cache of out-of-line values.
 *
 * Admission. A value is loaded once reading it piecemeal has cost as much as loading it would, so
 * the cache at worst doubles the work. Probes count within one statement only. A newcomer displaces
 * only entries that have gone unused since its own previous use, so that a cycle over more values
 * than fit keeps some of them instead of reloading all.
 *
 * Fresh memory costs several times what reading does. So past its first few megabytes, a statement
 * loads values for the sake of later ones only up to a share of the bytes that it uses.
 *
 * Loans. A statement that reuses values may go past bitbloom.cache_size by work_mem, and each call
 * site that probes may hold one more value of any size: a join must not fetch its set once a row,
 * whatever the settings. A call site's value goes when its query ends, and the rest of the excess
 * with the last query that borrows.
 *
 * Identity. A TOAST pointer names one value only for a while, since value ids are reused. So on its
 * first use in each command an entry is compared with the first chunk behind the caller's own
 * pointer, which holds the checksum. The caller thus gets only bytes that it could have fetched.
 */
#include "pg/storage/cache.h"

#include <limits.h>

#include "access/xact.h"
#include "common/hashfn.h"
#include "lib/ilist.h"
#include "miscadmin.h"
#include "nodes/nodes.h"
#include "utils/guc.h"
#include "utils/memutils.h"

#define DEFAULT_SIZE_KB (32 * 1024)

/* A probe makes a few short fetches, which cost as much as this many bytes of a long one. */
#define PROBE_COST ((size_t) 32 * 1024)

/* Values that are not cached are remembered in a table of this many slots, with no chaining. */
#define CANDIDATE_BITS 11

#define LOADED_SHARE 4
#define FREELY_LOADED ((size_t) 2 * 1024 * 1024)

/* A command of a statement of a transaction. */
typedef struct Moment
{
	TimestampTz statement;
	uint32 transaction;
	CommandId command;
} Moment;

typedef struct Entry
{
	dlist_node by_age; /* the most recently used first */
	uint64 handle;
	size_t size;
	uint64 last_use;
	Moment checked;
	const FmgrInfo *holder; /* the call site that holds it outside all budgets, if any */
	MemoryContext holder_memory;
	MemoryContext pinned_by; /* the latest context to pin it, while that pin lasts */
	int pins;
	uint8_t bytes[FLEXIBLE_ARRAY_MEMBER];
} Entry;

typedef struct Candidate
{
	uint64 handle;
	uint64 last_use;
	TimestampTz statement; /* of the last use */
	size_t probes;		   /* in that statement */
	size_t fetched;		   /* bytes, in all statements */
	size_t fetched_before; /* that statement */
} Candidate;

typedef struct Pin
{
	MemoryContextCallback callback;
	Entry *entry;
} Pin;

/* It lasts as long as the memory of the call sites that borrow: as a rule, that of one query. */
typedef struct Loan
{
	MemoryContextCallback callback;
	MemoryContext memory;
	dlist_node link;
} Loan;

typedef struct Slot
{
	uint64 handle;
	Entry *entry;
	char status;
} Slot;

static inline uint32
hash_handle(uint64 handle)
{
	return murmurhash32((uint32) handle + (uint32) (handle >> 32) * 0x9E3779B1U);
}

#define SH_PREFIX slots
#define SH_ELEMENT_TYPE Slot
#define SH_KEY_TYPE uint64
#define SH_KEY handle
#define SH_HASH_KEY(table, key) hash_handle(key)
#define SH_EQUAL(table, a, b) ((a) == (b))
#define SH_SCOPE static inline pg_attribute_unused()
#define SH_DECLARE
#define SH_DEFINE
#include "lib/simplehash.h"

static int size_setting_kb = DEFAULT_SIZE_KB;
static MemoryContext cache_memory;
static slots_hash *slots;
static dlist_head entries = DLIST_STATIC_INIT(entries);
static Candidate candidates[1 << CANDIDATE_BITS];
static size_t budgeted_bytes; /* of the entries that have no holder */
static uint64 uses;			  /* the clock for last_use */
static uint32 transactions;

/* The bytes of the values that the latest statement has used, and of those that it loaded ahead. */
static struct
{
	TimestampTz statement;
	size_t used;
	size_t loaded;
} ledger;

static dlist_head loans = DLIST_STATIC_INIT(loans);

static Candidate *
candidate_slot(uint64 handle)
{
	return &candidates[hash_handle(handle) >> (32 - CANDIDATE_BITS)];
}

static size_t
footprint(size_t value_size)
{
	return sizeof(Entry) + 2 * sizeof(Slot) + value_size;
}

static void
evict(Entry *entry)
{
	if (entry->holder == NULL)
		budgeted_bytes -= footprint(entry->size);
	slots_delete(slots, entry->handle);
	dlist_delete(&entry->by_age);
	pfree(entry);
}

/* Evict the oldest budgeted entries that are not in use until the rest take at most this much. */
static void
shrink_to(size_t bytes)
{
	for (dlist_node *node = entries.head.prev; node != &entries.head && budgeted_bytes > bytes;)
	{
		Entry *entry = dlist_container(Entry, by_age, node);

		node = node->prev;
		if (entry->pins == 0 && entry->holder == NULL)
			evict(entry);
	}
}

static void
shrink_to_setting(int size_kb)
{
	shrink_to(((size_t) size_kb + (dlist_is_empty(&loans) ? 0 : (size_t) work_mem)) * 1024);
}

/* What the query's call sites hold goes now, since other borrowers may stay for much longer. */
static void
end_loan(void *argument)
{
	Loan *loan = argument;
	dlist_mutable_iter each;

	dlist_delete(&loan->link);
	dlist_foreach_modify (each, &entries)
	{
		Entry *entry = dlist_container(Entry, by_age, each.cur);

		if (entry->holder == NULL || entry->holder_memory != loan->memory)
			continue;
		entry->holder = NULL;
		budgeted_bytes += footprint(entry->size);
		if (entry->pins == 0)
			evict(entry);
	}
	shrink_to_setting(size_setting_kb);
}

static void
begin_loan(MemoryContext memory)
{
	dlist_iter each;

	dlist_foreach (each, &loans)
		if (dlist_container(Loan, link, each.cur)->memory == memory)
			return;

	Loan *loan = MemoryContextAlloc(memory, sizeof(Loan));

	*loan = (Loan){.callback = {.func = end_loan, .arg = loan}, .memory = memory};
	MemoryContextRegisterResetCallback(memory, &loan->callback);
	dlist_push_head(&loans, &loan->link);
}

/*
 * Output and index functions are called through an FmgrInfo that can last as long as the
 * connection. The former have no expression, and the latter a constant with the index's options.
 */
static bool
may_borrow(const FmgrInfo *caller)
{
	return caller != NULL && caller->fn_expr != NULL && !IsA(caller->fn_expr, Const);
}

static void
unpin(void *argument)
{
	Entry *entry = ((Pin *) argument)->entry;

	entry->pinned_by = NULL;
	if (--entry->pins == 0)
		shrink_to_setting(size_setting_kb);
}

static void
pin(Entry *entry)
{
	if (entry->pinned_by == CurrentMemoryContext)
		return;

	Pin *held = palloc(sizeof(Pin));

	*held = (Pin){.callback = {.func = unpin, .arg = held}, .entry = entry};
	MemoryContextRegisterResetCallback(CurrentMemoryContext, &held->callback);
	entry->pinned_by = CurrentMemoryContext;
	entry->pins++;
}

/* Try to fit a value into the budget by evicting entries last used before the given time. */
static bool
make_room(size_t size, size_t budget, uint64 used_before)
{
	size_t kept = budgeted_bytes;

	if (footprint(size) > budget)
		return false;
	for (dlist_node *node = entries.head.prev; kept + footprint(size) > budget; node = node->prev)
	{
		const Entry *entry = dlist_container(Entry, by_age, node);

		if (node == &entries.head || entry->last_use > used_before)
			return false;
		if (entry->pins == 0 && entry->holder == NULL)
			kept -= footprint(entry->size);
	}
	shrink_to(kept);
	return true;
}

/* Free the call site's own place, unless its value has been used since the given time. */
static bool
vacate(const FmgrInfo *caller, uint64 used_before)
{
	dlist_iter each;

	dlist_foreach (each, &entries)
	{
		Entry *entry = dlist_container(Entry, by_age, each.cur);

		if (entry->holder != caller)
			continue;
		if (entry->last_use > used_before || entry->pins > 0)
			return false;
		evict(entry);
		break;
	}
	return true;
}

static Entry *
load(const BbToasted *value, const FmgrInfo *holder, Moment now)
{
	size_t size = value->source.size;
	Entry *entry = MemoryContextAlloc(cache_memory, sizeof(Entry) + size);
	bool found;

	*entry =
		(Entry){.handle = value->source.handle, .size = size, .checked = now, .holder = holder};
	PG_TRY();
	{
		bb_toasted_read(value, size, entry->bytes);
		slots_insert(slots, entry->handle, &found)->entry = entry;
	}
	PG_CATCH();
	{
		pfree(entry);
		PG_RE_THROW();
	}
	PG_END_TRY();
	dlist_push_head(&entries, &entry->by_age);
	if (holder == NULL)
		budgeted_bytes += footprint(size);
	else
		entry->holder_memory = holder->fn_mcxt;
	*candidate_slot(entry->handle) = (Candidate){0};
	return entry;
}

/* Record a use of a value that is not cached, and load it if it has earned that. */
static Entry *
consider(const BbToasted *value, bool probe, const FmgrInfo *caller, Moment now)
{
	Candidate *candidate = candidate_slot(value->source.handle);
	size_t size = value->source.size;
	size_t cache_size = (size_t) size_setting_kb * 1024;

	if (candidate->handle != value->source.handle)
		*candidate = (Candidate){.handle = value->source.handle};
	if (candidate->statement != now.statement)
	{
		candidate->statement = now.statement;
		candidate->probes = 0;
		candidate->fetched_before = candidate->fetched;
	}

	/* Three quarters, because even a full pass over a value can skip some of it. */
	size_t price = size - size / 4;
	size_t spent_now = probe ? candidate->probes * (value->compressed ? size : PROBE_COST)
							 : candidate->fetched - candidate->fetched_before;
	size_t spent = probe ? spent_now : candidate->fetched;
	uint64 previous_use = candidate->last_use;

	candidate->last_use = uses;
	candidate->probes += probe;
	candidate->fetched += value->compressed ? size : 0;
	if (spent < price)
		return NULL;
	if (spent_now < price && ledger.loaded > Max(ledger.used / LOADED_SHARE, FREELY_LOADED))
		return NULL;
	if (make_room(size, cache_size, previous_use))
	{
		ledger.loaded += spent_now < price ? size : 0;
		return load(value, NULL, now);
	}
	if (spent_now < price || !may_borrow(caller))
		return NULL;

	bool fits = make_room(size, cache_size + (size_t) work_mem * 1024, previous_use);

	if (!fits && !(probe && vacate(caller, previous_use)))
		return NULL;
	begin_loan(caller->fn_mcxt);
	return load(value, fits ? NULL : caller, now);
}

static bool
is_current(Entry *entry, const BbToasted *value, Moment now)
{
	uint8_t head[BB_FETCH_GRAIN];
	size_t length = Min(entry->size, sizeof(head));

	if (entry->size != value->source.size)
		return false;
	if (memcmp(&entry->checked, &now, sizeof(now)) == 0)
		return true;
	bb_toasted_read(value, length, head);
	if (memcmp(head, entry->bytes, length) != 0)
		return false;
	entry->checked = now;
	return true;
}

const uint8_t *
bb_cache_find(const BbToasted *value, bool probe, FmgrInfo *caller)
{
	Moment now = {GetCurrentStatementStartTimestamp(), transactions, GetCurrentCommandId(false)};
	Slot *slot = slots_lookup(slots, value->source.handle);
	Entry *entry;

	uses++;
	if (ledger.statement != now.statement)
		ledger.used = ledger.loaded = 0;
	ledger.statement = now.statement;
	ledger.used += probe ? 0 : value->source.size;
	if (slot == NULL)
		entry = consider(value, probe, caller, now);
	else if (is_current(slot->entry, value, now))
		entry = slot->entry;
	else
	{
		if (slot->entry->pins == 0)
			evict(slot->entry);
		return NULL;
	}
	if (entry == NULL)
		return NULL;
	entry->last_use = uses;
	dlist_move_head(&entries, &entry->by_age);
	if (!probe)
		pin(entry);
	return entry->bytes;
}

void
bb_cache_note_fetch(uint64_t handle, size_t length)
{
	Candidate *candidate = candidate_slot(handle);

	if (candidate->handle == handle)
		candidate->fetched += length;
}

static void
count_transaction(XactEvent event, void *unused)
{
	transactions++;
}

static void
assign_size(int size_kb, void *extra)
{
	shrink_to_setting(size_kb);
}

void
bb_cache_init(void)
{
	/* With small blocks every entry is a block of its own, which eviction really frees. */
	cache_memory = AllocSetContextCreate(TopMemoryContext, "bitbloom cache", ALLOCSET_SMALL_SIZES);
	slots = slots_create(cache_memory, 16, NULL);
	RegisterXactCallback(count_transaction, NULL);
	DefineCustomIntVariable("bitbloom.cache_size",
							"Memory for each connection's recently reused stored values.",
							"0 turns the cache off.", &size_setting_kb, DEFAULT_SIZE_KB, 0,
							MAX_KILOBYTES, PGC_USERSET, GUC_UNIT_KB, NULL, assign_size, NULL);
}
