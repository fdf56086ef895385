/* Evaluating an expression of any shape, as a tree of nodes that each yield chunks. */
#include <math.h>

#include "core/base/heap.h"
#include "core/bitmap/cursor.h"
#include "core/bitmap/writer.h"

/* An expression this small is set up on the stack. */
#define FEW_TERMS 8
#define FEW_LEVELS 4

/* What all the readers' windows may take together. */
#define WINDOW_BUDGET ((size_t) 8 * 1024 * 1024)

typedef enum NodeType
{
	NODE_OPERAND,
	NODE_ALL, /* the members of all children but the negated, which come last */
	NODE_MIX  /* BB_OR or BB_XOR; the children form a heap by key */
} NodeType;

typedef struct Node
{
	int64_t key; /* first, for heap.h; no earlier chunk that is still to come has members */
	NodeType type;
	BbOp op;
	bool negated;
	uint32_t arity;
	uint32_t positives;
	uint32_t place;	 /* in the parent's heap, while that is being searched */
	uint32_t levels; /* how many accumulators evaluating it takes */
	struct Node **children;
	struct Node **present; /* those that have the key in hand */
	double ids;			   /* upper bounds on the result, for ordering and sizing */
	double bytes;
	BbCursor cursor; /* of an operand; that of an operator has no reader */
} Node;

typedef struct Evaluation
{
	Node *nodes;
	size_t node_count;
	Node *root;
	BbAccumulator *levels;
	void *level_memory;
	Node few_nodes[FEW_TERMS];
	Node *few_links[3 * FEW_TERMS];
	BbAccumulator few_levels[FEW_LEVELS];
} Evaluation;

static int64_t seek_inner(Node *node, int64_t key);
static void compute_inner(Node *node, int64_t key, BbAccumulator *into);
static uint32_t count_inner(Node *node, int64_t key, BbAccumulator *using);

/* Move to the first key, from this one on, whose chunk may have members. */
BB_INLINE int64_t
seek(Node *node, int64_t key)
{
	if (node->key >= key)
		return node->key;
	return node->key = node->type == NODE_OPERAND ? bb_cursor_seek(&node->cursor, key)
												  : seek_inner(node, key);
}

static int64_t
seek_inner(Node *node, int64_t key)
{
	if (node->type == NODE_MIX)
	{
		while (node->children[0]->key < key)
		{
			seek(node->children[0], key);
			bb_heap_sift(node->children, node->arity);
		}
		return node->children[0]->key;
	}

	/* Each child in turn leaps to where the last one stopped, until all agree. */
	for (uint32_t i = 0, agreed = 0; agreed < node->positives && key != BB_AFTER_KEYS;)
	{
		int64_t found = seek(node->children[i], key);

		agreed = found == key ? agreed + 1 : 1;
		key = found;
		i = i + 1 == node->positives ? 0 : i + 1;
	}
	return key;
}

/* List the children that bear on the chunk, and give their number: 0 if it is surely empty. */
BB_INLINE uint32_t
gather(Node *node, int64_t key)
{
	uint32_t count = 0;

	if (node->type == NODE_MIX)
	{
		/* Those with the least key form the top of the heap. */
		node->present[count++] = node->children[0];
		node->present[0]->place = 0;
		for (uint32_t done = 0; done < count; done++)
		{
			uint32_t left = 2 * node->present[done]->place + 1;

			for (uint32_t i = left; i < left + 2 && i < node->arity; i++)
			{
				node->children[i]->place = i;
				node->present[count] = node->children[i];
				count += node->children[i]->key == key;
			}
		}
		return count;
	}
	for (uint32_t i = 0; i < node->arity; i++)
	{
		Node *child = node->children[i];

		if (i > 0 && child->type == NODE_OPERAND && bb_cursor_covers(&child->cursor, key))
		{
			if (child->negated)
				return 0;
		}
		else if (seek(child, key) == key)
			node->present[count++] = child;
	}
	return count;
}

/* Set into->value to the node's chunk. The accumulators that follow it are free for use. */
BB_INLINE void
compute(Node *node, int64_t key, BbAccumulator *into)
{
	if (node->type == NODE_OPERAND)
		bb_cursor_chunk(&node->cursor, key, &into->value);
	else
		compute_inner(node, key, into);
}

BB_INLINE uint32_t
count(Node *node, int64_t key, BbAccumulator *using)
{
	if (node->cursor.reader != NULL)
		return bb_reader_count(node->cursor.reader);
	if (node->type != NODE_OPERAND)
		return count_inner(node, key, using);
	compute(node, key, using);
	return using->value.count;
}

BB_INLINE bool
probed(const Node *node, Node *child, BbAccumulator *into)
{
	return node->type == NODE_ALL &&
		   bb_filter_by_probing(into, child->cursor.reader, !child->negated);
}

static bool
is_full(const Node *node)
{
	return node->cursor.reader != NULL && bb_reader_count(node->cursor.reader) == BB_CHUNK_IDS;
}

/* Whether a union's bits are all set. Those in the words before the given one are known to be. */
static bool
has_filled(const BbChunk *value, uint32_t *word)
{
	while (value->kind == BB_BITSET && *word < BB_BITS_WORDS &&
		   ((const BbU64 *) value->bytes)[*word] == UINT64_MAX)
		++*word;
	return *word == BB_BITS_WORDS;
}

/* Join the first of the present children. */
BB_INLINE void
join(Node *node, uint32_t how_many, int64_t key, BbAccumulator *into)
{
	uint32_t full_words = 0;

	for (uint32_t i = 1; node->op == BB_OR && i < how_many && node->ids >= BB_CHUNK_IDS; i++)
		if (is_full(node->present[i]))
		{
			compute(node->present[i], key, into);
			return;
		}
	compute(node->present[0], key, into);
	for (uint32_t i = 1; i < how_many; i++)
	{
		Node *child = node->present[i];

		if (node->type == NODE_ALL ? into->value.count == 0
								   : node->op == BB_OR && (into->value.count == BB_CHUNK_IDS ||
														   has_filled(&into->value, &full_words)))
			break;
		if (probed(node, child, into))
			continue;

		/* Merging one by one would copy the result again for each child. */
		if (node->type == NODE_MIX && (size_t) (how_many - i - 1) * (into->value.size + 32) > 512)
			bb_accumulator_bits(into);
		compute(child, key, into + 1);
		bb_accumulate(into, child->negated ? BB_AND_NOT : node->op, &into[1].value);
	}
}

static void
compute_inner(Node *node, int64_t key, BbAccumulator *into)
{
	uint32_t present = gather(node, key);

	if (present == 0)
		into->value = bb_array_chunk(into->spaces, 0);
	else
		join(node, present, key, into);
}

/* The last step is never carried out: its count follows from that of an intersection. */
static uint32_t
count_inner(Node *node, int64_t key, BbAccumulator *using)
{
	uint32_t present = gather(node, key);

	if (present <= 1)
		return present == 0 ? 0 : count(node->present[0], key, using);

	Node *last = node->present[present - 1];

	join(node, present - 1, key, using);
	if (probed(node, last, using))
		return using->value.count;
	compute(last, key, using + 1);

	uint32_t both = bb_chunk_count_and(&using[0].value, &using[1].value);

	if (node->type == NODE_ALL)
		return last->negated ? bb_chunk_count(&using[0].value) - both : both;
	return bb_chunk_count(&using[0].value) + bb_chunk_count(&using[1].value) -
		   (node->op == BB_OR ? both : 2 * both);
}

BB_INLINE void
set_up_operand(Node *node, const BbOperand *operand, size_t term_count)
{
	bb_cursor_open(&node->cursor, operand);

	BbReader *reader = node->cursor.reader;

	node->type = NODE_OPERAND;
	node->levels = 1;
	node->bytes = (double) bb_cursor_bytes(&node->cursor);

	/* A range never leads an intersection, since it may be unbounded. */
	node->ids = reader != NULL ? (double) reader->cardinality : INFINITY;
	if (reader != NULL && term_count > WINDOW_BUDGET / BB_WINDOW_SIZE)
		reader->payloads.most_ahead = reader->directories.most_ahead = reader->index.most_ahead =
			(uint32_t) (WINDOW_BUDGET / term_count);
}

/* The smallest goes first, so that the result shrinks early and larger ones may go unread. */
static void
order_for_intersection(Node *node)
{
	Node **children = node->children;

	node->positives = 0;
	for (uint32_t i = 0; i < node->arity; i++)
	{
		Node *child = children[i];

		if (child->negated)
			continue;

		bool least = child->ids < children[0]->ids;

		children[i] = children[node->positives];
		children[node->positives] = least ? children[0] : child;
		if (least)
			children[0] = child;
		node->positives++;
	}
}

static void
check_range(const Node *node)
{
	if (node->type == NODE_OPERAND)
		bb_cursor_check_size(&node->cursor);
}

BB_INLINE void
set_up_operator(Node *node)
{
	if (node->type == NODE_ALL)
		order_for_intersection(node);
	BB_ASSERT(!node->children[0]->negated);
	node->levels = 0;
	node->ids = node->bytes = 0;
	for (uint32_t i = 0; i < node->arity; i++)
	{
		const Node *child = node->children[i];

		node->levels = BB_MAX(node->levels, child->levels + 1);
		if (node->type == NODE_MIX || i == 0)
		{
			node->ids += child->ids;
			node->bytes += child->bytes;
		}
		else if (!child->negated && child->ids < node->ids)
		{
			node->ids = child->ids;
			node->bytes = BB_MIN(node->bytes, 8 * child->ids);
		}
		if (node->type == NODE_MIX || i == 0)
			check_range(child);
	}
}

BB_INLINE void
begin(Evaluation *evaluation, BbExpression expression)
{
	size_t terms = expression.term_count;
	Node *nodes = evaluation->few_nodes;
	Node **links = evaluation->few_links;

	/* Every expression has a root. */
	BB_ASSERT(terms > 0);
	if (terms == 0)
		__builtin_unreachable();
	if (terms > FEW_TERMS)
	{
		nodes = bb_alloc(terms * (sizeof(Node) + 3 * sizeof(Node *)));
		links = (Node **) (nodes + terms);
	}

	Node **stack = links + 2 * terms;

	for (size_t i = 0; i < terms; i++)
	{
		Node *node = &nodes[i];

		node->key = BB_BEFORE_KEYS;
		node->op = expression.terms[i].op;
		node->negated = expression.terms[i].negated;
		node->arity = expression.terms[i].arity;
		if (node->arity == 0)
			set_up_operand(node, expression.operands++, terms);
		else
		{
			node->type = node->op == BB_AND ? NODE_ALL : NODE_MIX;
			node->cursor.reader = NULL;
			node->children = links;
			node->present = links + node->arity;
			links += (size_t) 2 * node->arity;
			stack -= node->arity;
			for (uint32_t child = 0; child < node->arity; child++)
				node->children[child] = stack[child];
			set_up_operator(node);
		}
		*stack++ = node;
	}
	evaluation->nodes = nodes;
	evaluation->node_count = terms;
	evaluation->root = &nodes[terms - 1];
	check_range(evaluation->root);
	evaluation->levels = evaluation->few_levels;
	evaluation->level_memory = NULL;
	if (evaluation->root->levels > FEW_LEVELS)
	{
		const size_t alignment = _Alignof(BbAccumulator);
		uint8_t *memory = bb_alloc(evaluation->root->levels * sizeof(BbAccumulator) + alignment);

		evaluation->level_memory = memory;
		evaluation->levels = (BbAccumulator *) (memory + -(uintptr_t) memory % alignment);
	}
}

BB_INLINE void
end(Evaluation *evaluation)
{
	for (Node *node = evaluation->nodes; node < evaluation->nodes + evaluation->node_count; node++)
		bb_cursor_close(&node->cursor);
	if (evaluation->nodes != evaluation->few_nodes)
		bb_free(evaluation->nodes);
	if (evaluation->level_memory != NULL)
		bb_free(evaluation->level_memory);
}

/* Readers check for a cancel once a group, which is too seldom for many of them, or for none. */
BB_INLINE int64_t
next_key(Evaluation *evaluation, int64_t key)
{
	if (evaluation->node_count > FEW_TERMS || key % 4096 == 4095 || key % 4096 == -4095)
		bb_check_cancel();
	return seek(evaluation->root, key + 1);
}

BbBuffer
bb_evaluate_tree(BbExpression expression)
{
	Evaluation evaluation;
	BbWriter writer;

	begin(&evaluation, expression);
	bb_writer_begin(&writer, (uint64_t) evaluation.root->bytes);
	for (int64_t key = seek(evaluation.root, BB_MIN_KEY); key != BB_AFTER_KEYS;
		 key = next_key(&evaluation, key))
	{
		compute(evaluation.root, key, evaluation.levels);
		bb_writer_add(&writer, key, &evaluation.levels->value);
	}
	end(&evaluation);
	return bb_writer_finish(&writer);
}

uint64_t
bb_evaluate_tree_count(BbExpression expression)
{
	Evaluation evaluation;
	uint64_t total = 0;

	begin(&evaluation, expression);
	for (int64_t key = seek(evaluation.root, BB_MIN_KEY); key != BB_AFTER_KEYS;
		 key = next_key(&evaluation, key))
		total += count(evaluation.root, key, evaluation.levels);
	end(&evaluation);
	return total;
}
