#include "pg/attached.h"

#include "lib/ilist.h"

typedef struct Attachment
{
	dlist_node link;
	MemoryContextCallback end;
	const void *object;
	uint64 data[FLEXIBLE_ARRAY_MEMBER];
} Attachment;

/* There are few at a time, and the newest are the ones in use. */
static dlist_head attachments = DLIST_STATIC_INIT(attachments);

static void
detach(void *attachment)
{
	dlist_delete(&((Attachment *) attachment)->link);
}

void *
bb_find_attached(const void *object)
{
	dlist_iter each;

	dlist_foreach (each, &attachments)
		if (dlist_container(Attachment, link, each.cur)->object == object)
			return dlist_container(Attachment, link, each.cur)->data;
	return NULL;
}

void *
bb_attached(const void *object, MemoryContext memory, size_t size)
{
	void *data = bb_find_attached(object);

	if (data != NULL)
		return data;

	Attachment *attachment = MemoryContextAllocZero(memory, sizeof(Attachment) + size);

	attachment->end = (MemoryContextCallback){.func = detach, .arg = attachment};
	attachment->object = object;
	MemoryContextRegisterResetCallback(memory, &attachment->end);
	dlist_push_head(&attachments, &attachment->link);
	return attachment->data;
}
