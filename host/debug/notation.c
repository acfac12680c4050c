/* Words as text, alone and across the lanes of a warp. */
#include <stdlib.h>
#include <string.h>

#include "host/debug/internal.h"

enum {
    LANES_IN_A_ROW = 8,
    MAX_COUNT = 1 << 16,
    FLOAT_INTEGER_LIMIT = 1 << 27,       /* as a float, this would be below 1e-33 */
    NEGATIVE_INTEGER_LIMIT = -(1 << 23), /* and all above this would be NaNs */
};

/* Takes `lane N` off the end. */
static bool read_lane(char *text, uint32_t *lane)
{
    char *last = NULL;
    uint64_t number;

    for (char *found = text; (found = strcasestr(found, " lane ")); found++)
        last = found;
    if (!last)
        return true;

    *last = '\0';
    last += strlen(" lane ");
    if (!read_number(next_word(&last), "a lane", DPVM_LANES - 1, &number) || !expect_end(last))
        return false;
    *lane = number;
    return true;
}

bool read_style(char **text, struct style *style)
{
    *style = (struct style){.lane = NO_LANE};
    if (!read_lane(*text, &style->lane))
        return false;
    if ((*text)[strspn(*text, BLANKS)] != '/')
        return true;

    char *word = next_word(text);
    char *letter;
    unsigned long count = strtoul(word + 1, &letter, 10);

    if (count > MAX_COUNT)
        return complain("at most %d can be shown at once", MAX_COUNT);
    if (strlen(letter) > 1 || !strchr("fdux", *letter))
        return complain("'%s' is not a notation; there are /f, /d, /u and /x", word);

    style->count = count;
    style->notation = (enum notation)(unsigned char)*letter;
    return true;
}

/* Registers have no types. But few programs want the floats that share small integers' bits. */
bool looks_like_integer(union dpvm_word word)
{
    return word.i > NEGATIVE_INTEGER_LIMIT && word.i < FLOAT_INTEGER_LIMIT;
}

static void format_float(char text[WORD_TEXT_BYTES], float value, int digits)
{
    int length = snprintf(text, WORD_TEXT_BYTES, "%.*g", digits, (double)value);

    if (strspn(text, "-0123456789") == (size_t)length)
        snprintf(text + length, WORD_TEXT_BYTES - length, ".0");
}

/* A float gets the fewest digits, from 6 up, that tell it from its neighbours. */
void format_word(char text[WORD_TEXT_BYTES], union dpvm_word word, enum notation notation)
{
    if (notation == NOTATION_GUESS)
        notation = looks_like_integer(word) ? NOTATION_SIGNED : NOTATION_FLOAT;

    if (notation == NOTATION_SIGNED)
        snprintf(text, WORD_TEXT_BYTES, "%d", word.i);
    else if (notation == NOTATION_UNSIGNED)
        snprintf(text, WORD_TEXT_BYTES, "%u", word.u);
    else if (notation == NOTATION_HEX)
        snprintf(text, WORD_TEXT_BYTES, "0x%08x", word.u);

    for (int digits = __FLT_DIG__; notation == NOTATION_FLOAT; digits++) {
        format_float(text, word.f, digits);
        if (digits == __FLT_DECIMAL_DIG__ || strtof(text, NULL) == word.f)
            break;
    }
}

static void print_table(const struct debugger *debugger, const struct dpvm_row *row,
                        enum notation notation)
{
    char cells[DPVM_LANES][WORD_TEXT_BYTES + 2];
    uint32_t present = present_lanes(debugger);
    bool has_floats = false;
    int width = 0;

    FOR_EACH_LANE (lane, present)
        has_floats |= notation == NOTATION_GUESS && !looks_like_integer(row->lane[lane]);

    FOR_EACH_LANE (lane, present) {
        char text[WORD_TEXT_BYTES];
        bool is_active = debugger->warp->active >> lane & 1;
        bool is_zero = row->lane[lane].u == 0;

        format_word(text, row->lane[lane], is_zero && has_floats ? NOTATION_FLOAT : notation);
        int length = snprintf(cells[lane], sizeof *cells, is_active ? "%s" : "(%s)", text);
        width = length > width ? length : width;
    }

    for (uint32_t first = 0; first < DPVM_LANES && present >> first; first += LANES_IN_A_ROW) {
        printf("%4u:", first);
        for (uint32_t lane = first; lane < first + LANES_IN_A_ROW && present >> lane; lane++)
            printf(" %*s", width, present >> lane & 1 ? cells[lane] : "-");
        putchar('\n');
    }
}

void print_row(const struct debugger *debugger, const char *name, const struct dpvm_row *row,
               struct style style)
{
    uint32_t lanes = style.lane == NO_LANE ? present_lanes(debugger) : 1U << style.lane;
    union dpvm_word first = row->lane[__builtin_ctz(lanes)];
    bool all_equal = true;
    char text[WORD_TEXT_BYTES];

    FOR_EACH_LANE (lane, lanes)
        all_equal &= row->lane[lane].u == first.u;

    if (all_equal) {
        format_word(text, first, style.notation);
        printf("%s = %s%s\n", name, text, style.lane == NO_LANE ? " in every lane" : "");
    } else {
        printf("%s =\n", name);
        print_table(debugger, row, style.notation);
    }
}
