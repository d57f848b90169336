/* YAML text as a tree of nodes. Aliases share their node, and `<<` merges are applied. */
#ifndef CSW_TREE_H
#define CSW_TREE_H

#include "base/arena.h"

#include <stdbool.h>

typedef enum { CSW_NODE_SCALAR, CSW_NODE_LIST, CSW_NODE_MAP } csw_node_kind;

typedef struct csw_node {
    csw_node_kind kind;
    int line;
    const char *text;                /* of a scalar; NULL where the value was left out */
    int count;                       /* items of a list, entries of a map */
    struct csw_node **keys, **items; /* keys are scalars, and only a map has them */
    int weight, depth;               /* with every alias written out */
} csw_node;

/* The root is NULL for an empty file. UTF-16 text is replaced by its UTF-8 form. */
csw_status csw_tree_parse(csw_arena *arena, const char **text, size_t size, const csw_node **root,
                          csw_error *error);

/* The place of a key, in any letter case. -1 where it is absent or the node is no map. */
int csw_node_place(const csw_node *map, const char *key);
/* The value at that place, or NULL. */
const csw_node *csw_node_find(const csw_node *map, const char *key);

/* Bad input, blamed on the line of a node. */
#define CSW_REJECT_NODE(error, node, ...)                                                          \
    (csw_error_set(error, (node)->line, __VA_ARGS__), CSW_BAD_INPUT)

#endif
