#include "io/permissions.h"

#include <sys/xattr.h> /* before the kernel's headers, which then leave out what it defines */

#include <endian.h>
#include <errno.h>
#include <linux/limits.h>
#include <linux/posix_acl.h>
#include <linux/posix_acl_xattr.h>
#include <stdint.h>
#include <unistd.h>

#define ACCESS_ACL "system.posix_acl_access"

enum { GROUP_SHIFT = 3 }; /* of the group's rights within a mode */

typedef struct posix_acl_xattr_entry AclEntry;

/* An ACL as the kernel stores it in an extended attribute. */
typedef struct {
    struct posix_acl_xattr_header header;
    AclEntry entries[XATTR_SIZE_MAX / sizeof(AclEntry)];
} Acl;

static bool attribute_is_absent(void)
{
    return errno == ENODATA || errno == ENOTSUP;
}

/* When a file gets another group, the old group's members become others, and some others become the group. So both
 * keep only the rights that both had: rw-rw-r-- becomes rw-r--r--, and rw-r----- becomes rw-------. */
static mode_t narrow_mode(mode_t mode)
{
    mode_t common = mode >> GROUP_SHIFT & mode & S_IRWXO;
    return (mode & S_IRWXU) | common << GROUP_SHIFT | common;
}

/* As `narrow_mode`, for a file with an ACL. The mask and the named groups count too, since they may have held the same
 * people to fewer rights. Named users and groups keep what they had. */
static mode_t narrow_acl(AclEntry *entries, size_t count, mode_t mode)
{
    uint16_t common = S_IRWXO;
    for (size_t i = 0; i < count; i++)
        if (le16toh(entries[i].e_tag) & (ACL_GROUP_OBJ | ACL_GROUP | ACL_MASK | ACL_OTHER))
            common &= le16toh(entries[i].e_perm);
    for (size_t i = 0; i < count; i++)
        if (le16toh(entries[i].e_tag) & (ACL_GROUP_OBJ | ACL_OTHER))
            entries[i].e_perm = htole16(common);
    return (mode & (S_IRWXU | S_IRWXG)) | common; /* the group's bits of the mode are the mask */
}

/* Copies an attribute that the file system or the security policy may not let us set. */
static void try_to_copy(const char *path, int fd, const char *name, void *room)
{
    ssize_t size = getxattr(path, name, room, XATTR_SIZE_MAX);
    if (size > 0)
        fsetxattr(fd, name, room, (size_t)size, 0);
}

/* Only root may give a file away, and some file systems have no modes: neither is a reason to stop. */
bool permissions_copy(Arena *arena, const char *path, const struct stat *old, int fd)
{
    bool keeps_owners = fchown(fd, old->st_uid, old->st_gid) == 0;
    bool keeps_group = keeps_owners || fchown(fd, (uid_t)-1, old->st_gid) == 0;
    mode_t mode = old->st_mode & (keeps_owners ? ALLPERMS : ACCESSPERMS);
    Acl *acl = ARENA_NEW(arena, Acl, 1);
    ssize_t size = getxattr(path, ACCESS_ACL, acl, XATTR_SIZE_MAX);
    if (size < 0 && !attribute_is_absent())
        return false;
    if (size > 0) {
        if (!keeps_group)
            mode = narrow_acl(acl->entries, ((size_t)size - sizeof acl->header) / sizeof(AclEntry), mode);
        if (fsetxattr(fd, ACCESS_ACL, acl, (size_t)size, 0) != 0)
            return false;
    } else {
        mode = keeps_group ? mode : narrow_mode(mode);
        /* The new file may have inherited the folder's default ACL, which the old file did not have. */
        if (fgetxattr(fd, ACCESS_ACL, NULL, 0) > 0 && fremovexattr(fd, ACCESS_ACL) != 0)
            return false;
    }
    fchmod(fd, mode);
    try_to_copy(path, fd, "security.selinux", acl);
    if (keeps_group)
        try_to_copy(path, fd, "system.nfs4_acl", acl);
    return true;
}
