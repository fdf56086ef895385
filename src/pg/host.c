/* Core's memory, errors and cancelling, in the server's terms. Fetching is in storage/stored.c. */
#include "pg/host.h"

#include "lib/stringinfo.h"
#include "mb/pg_wchar.h"
#include "miscadmin.h"
#include "utils/memutils.h"

/* An error quotes this many bytes at most: more than a btree can index of a tag. */
#define LONGEST_QUOTE 4096

typedef struct SoftRun
{
	sigjmp_buf exit;
	struct Node *errors;
} SoftRun;

static SoftRun *soft_run;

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
	char text[1024];
	va_list arguments;

	va_start(arguments, detail);
	(void) vsnprintf(text, sizeof(text), detail, arguments);
	va_end(arguments);

	/* A quoted piece of input may have been cut in the middle of a character. */
	text[pg_encoding_verifymbstr(GetDatabaseEncoding(), text, (int) strlen(text))] = '\0';
	errsave(soft_run != NULL ? soft_run->errors : NULL, errcode(sqlstates[fault]),
			errmsg_internal("%s", message), errdetail_internal("%s", text),
			hint != NULL ? errhint("%s", hint) : 0);
	siglongjmp(soft_run->exit, 1);
}

Datum
bb_run_softly(Datum (*job)(const void *), const void *argument, struct Node *errors)
{
	SoftRun run = {.errors = errors};
	volatile Datum result = (Datum) 0;

	PG_TRY();
	{
		soft_run = &run;
		if (sigsetjmp(run.exit, 0) == 0)
			result = job(argument);
	}
	PG_FINALLY();
	{
		soft_run = NULL;
	}
	PG_END_TRY();
	return result;
}

/* In SQL's own notation: by code point where the text is UTF-8, and by byte elsewhere. */
static void
append_escaped(StringInfo out, const char *text, const char *end)
{
	bool unicode = GetDatabaseEncoding() == PG_UTF8;

	appendStringInfoString(out, unicode ? "U&'" : "E'");
	for (; text < end; text += unicode ? pg_utf_mblen((const unsigned char *) text) : 1)
	{
		unsigned code = unicode ? utf8_to_unicode((const unsigned char *) text) : (uint8) *text;

		if (code >= ' ' && code <= '~' && code != '\\' && code != '\'')
			appendStringInfoChar(out, (char) code);
		else
			appendStringInfo(out,
							 !unicode		 ? "\\x%02X"
							 : code > 0xFFFF ? "\\+%06X"
											 : "\\%04X",
							 code);
	}
	appendStringInfoChar(out, '\'');
}

const char *
bb_quote(const char *text, size_t length)
{
	int shown =
		pg_encoding_verifymbstr(GetDatabaseEncoding(), text, (int) Min(length, LONGEST_QUOTE));
	StringInfoData out;
	bool plain = true;

	initStringInfo(&out);
	appendStringInfo(&out, "\"%.*s%s\"", shown, text, length > LONGEST_QUOTE ? "..." : "");
	for (int i = 0; i < shown; i++)
		plain &= text[i] >= ' ' && text[i] <= '~';
	if (plain)
		return out.data;
	appendStringInfoString(&out, " (");
	append_escaped(&out, text, text + shown);
	appendStringInfoChar(&out, ')');
	return out.data;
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
