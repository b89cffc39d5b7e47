#include "model/ranges.h"

#include <string.h>

#include "core/util.h"

/* The position of the first range that ends at the address or later. */
static size_t first_reaching(const struct ranges *ranges, uint64_t address)
{
    size_t low = 0;
    size_t high = ranges->list.count;

    while (low < high) {
        const size_t middle = (low + high) / 2;

        if (ranges->list.items[middle].end < address) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low;
}

/* The ranges that overlap or touch a given one, and what they span together with it. */
struct contact {
    size_t first;
    size_t end;
    struct range span;
};

static struct contact contact_of(const struct ranges *ranges, struct range range)
{
    const size_t first = first_reaching(ranges, range.start);
    struct contact contact = {first, first, range};

    while (contact.end < ranges->list.count && ranges->list.items[contact.end].start <= range.end) {
        contact.span.start = min64(contact.span.start, ranges->list.items[contact.end].start);
        contact.span.end = max64(contact.span.end, ranges->list.items[contact.end].end);
        contact.end++;
    }
    return contact;
}

static bool replace(struct ranges *ranges, const struct contact *contact,
                    const struct range *replacements, size_t count)
{
    const size_t behind = ranges->list.count - contact->end;
    const size_t total = contact->first + count + behind;

    if (!array_reserve(&ranges->list.items, &ranges->list.capacity, total + 1,
                       sizeof *replacements)) {
        return false;
    }
    struct range *const place = ranges->list.items + contact->first;

    memmove(place + count, ranges->list.items + contact->end, behind * sizeof *place);
    memcpy(place, replacements, count * sizeof *place);
    ranges->list.count = total;
    return true;
}

bool ranges_add(struct ranges *ranges, struct range added)
{
    const struct contact contact = contact_of(ranges, added);

    return added.start == added.end || replace(ranges, &contact, &contact.span, 1);
}

bool ranges_remove(struct ranges *ranges, struct range removed)
{
    const struct contact contact = contact_of(ranges, removed);
    struct range rests[2];
    size_t count = 0;

    if (contact.span.start < removed.start) {
        rests[count++] = (struct range){contact.span.start, removed.start};
    }
    if (removed.end < contact.span.end) {
        rests[count++] = (struct range){removed.end, contact.span.end};
    }
    return removed.start == removed.end || replace(ranges, &contact, rests, count);
}

uint64_t ranges_run(const struct ranges *ranges, uint64_t address)
{
    const size_t position = first_reaching(ranges, address);

    if (position == ranges->list.count || ranges->list.items[position].start > address) {
        return 0;
    }
    return ranges->list.items[position].end - address;
}
