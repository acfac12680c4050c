/* Paths: finding, creating, opening, removing and renaming by name. */
#include <linux/fcntl.h>
#include <string.h>

#include "kernel/fs/node.h"
#include "kernel/process/process.h"

/* Where a path leads. */
struct place {
    struct node *directory;
    char name[MAX_NAME + 1];
    struct node *node; /* NULL if the directory has no such name */
    bool must_be_directory;
};

static struct node *find_child(struct node *directory, const char *name)
{
    struct node *child = node_next_child(directory, 0);

    if (strcmp(name, ".") == 0)
        return directory;
    if (strcmp(name, "..") == 0)
        return directory->parent;

    while (child && strcmp(child->name, name) != 0)
        child = node_next_child(directory, node_number(child));
    return child;
}

/* Fails unless all but the last name exist. */
static int walk(const char *path, struct place *place)
{
    struct node *start = *path == '/' ? root_directory : current->directory;

    if (*path == '\0')
        return -ENOENT;

    *place = (struct place){.directory = start, .node = start};
    while (*path != '\0') {
        size_t length = strcspn(path, "/");

        place->must_be_directory = length == 0;
        if (place->node && place->node->type != NODE_DIRECTORY)
            return -ENOTDIR;
        if (length == 0) {
            path++;
            continue;
        }
        if (!place->node || !place->node->parent)
            return -ENOENT;
        if (length > MAX_NAME)
            return -ENAMETOOLONG;

        memcpy(place->name, path, length);
        place->name[length] = '\0';
        place->directory = place->node;
        place->node = find_child(place->directory, place->name);
        path += length;
    }
    return 0;
}

int path_find(const char *path, struct node **node)
{
    struct place place;
    int error = walk(path, &place);

    if (error)
        return error;
    *node = place.node;
    return *node ? 0 : -ENOENT;
}

/* With -EEXIST, *node is the one that exists. */
int path_create(const char *path, enum node_type type, struct node **node)
{
    struct place place;
    int error = walk(path, &place);

    if (error)
        return error;
    *node = place.node;
    if (*node)
        return -EEXIST;
    if (place.must_be_directory && type != NODE_DIRECTORY)
        return -EISDIR;

    *node = node_create(place.directory, place.name, type);
    return *node ? 0 : -ENOSPC;
}

static int check_open(const struct node *node, unsigned flags)
{
    bool writing = (flags & O_ACCMODE) != O_RDONLY;

    if (node->type != NODE_DIRECTORY && (flags & O_DIRECTORY))
        return -ENOTDIR;
    if (node->type == NODE_DIRECTORY && writing)
        return -EISDIR;
    if (node->type == NODE_REPORT && writing)
        return -EACCES;
    return node->running && writing ? -ETXTBSY : 0;
}

int path_open(const char *path, unsigned flags, struct file **result)
{
    struct node *node = NULL;
    int error = flags & O_CREAT ? path_create(path, NODE_FILE, &node) : path_find(path, &node);

    if (error == -EEXIST && node && !(flags & O_EXCL))
        error = 0;
    if (!error)
        error = check_open(node, flags);
    if (error)
        return error;

    struct file *file = file_allocate(NULL, flags);
    if (!file)
        return -ENFILE;
    file->node = node_share(node);

    if (node->operations->open)
        error = node->operations->open(file);
    else if (node->type == NODE_FILE && (flags & O_TRUNC) && (flags & O_ACCMODE) != O_RDONLY)
        error = node_resize(node, 0);
    if (error) {
        file_release(file);
        return error;
    }

    /* Only now, so that a failed open is not followed by a close. */
    file->operations = node->operations;
    *result = file;
    return 0;
}

/* Whether the node's name may go, to be removed or replaced by a directory or by a file. */
static int check_remove(const struct node *node, bool directory)
{
    if (node == root_directory || !node->parent)
        return -EBUSY;
    if (node->type == NODE_DEVICE || node->type == NODE_REPORT)
        return -EPERM;
    if (directory != (node->type == NODE_DIRECTORY))
        return directory ? -ENOTDIR : -EISDIR;
    return node_next_child(node, 0) ? -ENOTEMPTY : 0;
}

int path_remove(const char *path, bool directory)
{
    struct node *node;
    int error = path_find(path, &node);

    if (!error)
        error = check_remove(node, directory);
    if (!error)
        node_remove(node);
    return error;
}

static bool is_inside(const struct node *node, const struct node *directory)
{
    while (node != directory && node != root_directory)
        node = node->parent;
    return node == directory;
}

int path_rename(const char *from, const char *to)
{
    struct node *node;
    struct place target;

    int error = path_find(from, &node);
    if (!error)
        error = walk(to, &target);
    if (error || target.node == node)
        return error;

    if (node->type != NODE_FILE && node->type != NODE_DIRECTORY)
        return -EPERM;
    if (is_inside(target.directory, node))
        return -EINVAL;
    if (target.node) {
        error = check_remove(target.node, node->type == NODE_DIRECTORY);
        if (error)
            return error;
        if (strcmp(target.name, ".") == 0)
            return -EBUSY;
        node_remove(target.node);
    }

    node->parent = target.directory;
    memcpy(node->name, target.name, sizeof node->name);
    return 0;
}

const char *path_of(const struct node *node, char buffer[MAX_PATH])
{
    size_t start = MAX_PATH - 1;

    if (node == root_directory)
        return "/";

    buffer[start] = '\0';
    for (; node != root_directory; node = node->parent) {
        size_t length = strlen(node->name);

        if (!node->parent || length + 1 > start)
            return NULL;
        start -= length;
        memcpy(buffer + start, node->name, length);
        buffer[--start] = '/';
    }
    return buffer + start;
}
