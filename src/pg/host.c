/* Core's memory, errors and cancelling, in the server's terms. Fetching is in storage/stored.c. */
#include "pg/compat.h"

#include "mb/pg_wchar.h"
#include "miscadmin.h"
#include "utils/memutils.h"

#include "core/base/host.h"

static const int sqlstates[] = {
	[BB_BAD_TEXT] = ERRCODE_INVALID_TEXT_REPRESENTATION,
	[BB_BAD_BYTES] = ERRCODE_INVALID_BINARY_REPRESENTATION,
	[BB_OUT_OF_RANGE] = ERRCODE_NUMERIC_VALUE_OUT_OF_RANGE,
	[BB_BAD_PARAMETER] = ERRCODE_INVALID_PARAMETER_VALUE,
	[BB_WRONG_TYPE] = ERRCODE_DATATYPE_MISMATCH,
	[BB_UNSUPPORTED] = ERRCODE_FEATURE_NOT_SUPPORTED,
	[BB_PAST_LIMIT] = ERRCODE_PROGRAM_LIMIT_EXCEEDED,
};

static void
check_allocation(size_t size)
{
	if (!AllocSizeIsValid(size))
		bb_fail(BB_PAST_LIMIT, "working memory would be too large",
				"Split the data over several rows or groups.",
				"It needs %zu bytes in one piece, and the limit is 1 GB.", size);
}

void *
bb_alloc(size_t size)
{
	check_allocation(size);
	return palloc(size);
}

void *
bb_alloc_zero(size_t size)
{
	check_allocation(size);
	return palloc0(size);
}

void *
bb_realloc(void *memory, size_t size)
{
	check_allocation(size);
	return memory == NULL ? palloc(size) : repalloc(memory, size);
}

void
bb_free(void *memory)
{
	if (memory != NULL)
		pfree(memory);
}

void
bb_fail(BbFault fault, const char *message, const char *hint, const char *detail, ...)
{
	char text[512];
	va_list arguments;

	va_start(arguments, detail);
	(void) vsnprintf(text, sizeof(text), detail, arguments);
	va_end(arguments);

	/* A quoted piece of input may have been cut in the middle of a character. */
	text[pg_encoding_verifymbstr(GetDatabaseEncoding(), text, (int) strlen(text))] = '\0';
	ereport(ERROR, errcode(sqlstates[fault]), errmsg_internal("%s", message),
			errdetail_internal("%s", text), hint != NULL ? errhint("%s", hint) : 0);
	pg_unreachable();
}

void
bb_check_cancel(void)
{
	CHECK_FOR_INTERRUPTS();
}

void
bb_assertion_failed(const char *condition, const char *file, int line)
{
	elog(PANIC, "bitbloom: assertion \"%s\" failed at %s:%d", condition, file, line);
	pg_unreachable();
}
