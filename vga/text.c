/* Text at 0xB8000: two bytes a cell, the character and then its colours. */
#include "vga/text.h"

#include <string.h>

#include "kernel/pages.h"
#include "vga/framebuffer.h"
#include "vga/mode3.h"

#define TEXT_MEMORY 0xb8000
#define GREY_ON_BLACK 0x07
#define BRIGHT 0x08
#define TAB_WIDTH 8
#define NO_CELL 0 /* differs from every cell, so that it is drawn again */

/* The adapter's memory is slow to read and is lost under a picture, so the text lives here. */
static uint16_t cells[TEXT_ROWS * TEXT_COLUMNS];
static uint16_t shown[TEXT_ROWS * TEXT_COLUMNS];
static int row;
static int column; /* TEXT_COLUMNS when the line is full, until the next character wraps it */
static uint8_t colours = GREY_ON_BLACK;

static bool is_visible;
static const struct framebuffer *framebuffer; /* where there is no 0xB8000 */
static void (*after_drawing)(void);

static struct {
    enum {
        PLAIN,
        AFTER_ESCAPE,
        IN_SEQUENCE
    } state;
    int numbers[4];
    unsigned last;
} sequence;

static int cursor(void)
{
    return row * TEXT_COLUMNS + MIN(column, TEXT_COLUMNS - 1);
}

static void draw_on_vga(void)
{
    volatile uint16_t *screen = physical_to_virtual(TEXT_MEMORY);

    for (size_t i = 0; i < COUNT_OF(cells); i++) {
        if (shown[i] != cells[i]) {
            screen[i] = cells[i];
            shown[i] = cells[i];
        }
    }
    mode3_move_cursor(cursor());
}

static void draw_on_framebuffer(void)
{
    size_t at_cursor = cursor();

    for (size_t i = 0; i < COUNT_OF(cells); i++) {
        if (shown[i] != cells[i] || i == at_cursor) {
            framebuffer_draw_cell(framebuffer, i, cells[i], i == at_cursor);
            shown[i] = i == at_cursor ? NO_CELL : cells[i];
        }
    }
    if (after_drawing)
        after_drawing();
}

static void draw(void)
{
    if (is_visible && framebuffer)
        draw_on_framebuffer();
    else if (is_visible)
        draw_on_vga();
}

static void erase(int from, int to)
{
    while (from < to)
        cells[from++] = GREY_ON_BLACK << 8 | ' ';
}

static void new_line(void)
{
    column = 0;
    if (row < TEXT_ROWS - 1) {
        row++;
        return;
    }
    memmove(cells, cells + TEXT_COLUMNS, sizeof cells - TEXT_COLUMNS * sizeof *cells);
    erase(cursor(), COUNT_OF(cells));
}

static void move_to(int new_row, int new_column)
{
    row = MAX(0, MIN(new_row, TEXT_ROWS - 1));
    column = MAX(0, MIN(new_column, TEXT_COLUMNS - 1));
}

static void set_colour(int code)
{
    static const uint8_t ansi_to_vga[] = {0, 4, 2, 6, 1, 5, 3, 7};

    if (code == 0)
        colours = GREY_ON_BLACK;
    else if (code == 1)
        colours |= BRIGHT;
    else if (code >= 30 && code <= 37)
        colours = (colours & 0xf8) | ansi_to_vga[code - 30];
    else if (code >= 40 && code <= 47)
        colours = (colours & 0x0f) | ansi_to_vga[code - 40] << 4;
}

static void run_sequence(char letter)
{
    int count = MAX(sequence.numbers[0], 1);

    if (letter == 'A' || letter == 'B')
        move_to(row + (letter == 'A' ? -count : count), column);
    else if (letter == 'C' || letter == 'D')
        move_to(row, column + (letter == 'D' ? -count : count));
    else if (letter == 'H')
        move_to(sequence.numbers[0] - 1, sequence.numbers[1] - 1);
    else if (letter == 'J')
        erase(sequence.numbers[0] == 2 ? 0 : cursor(), COUNT_OF(cells));
    else if (letter == 'K')
        erase(cursor(), (row + 1) * TEXT_COLUMNS);

    for (unsigned i = 0; letter == 'm' && i <= sequence.last; i++)
        set_colour(sequence.numbers[i]);
}

static void continue_sequence(char character)
{
    int *number = &sequence.numbers[sequence.last];

    if (sequence.state == AFTER_ESCAPE) {
        memset(&sequence, 0, sizeof sequence);
        sequence.state = character == '[' ? IN_SEQUENCE : PLAIN;
    } else if (character >= '0' && character <= '9') {
        *number = *number % 1000 * 10 + (character - '0');
    } else if (character == ';' && sequence.last + 1 < COUNT_OF(sequence.numbers)) {
        sequence.last++;
    } else if (character >= '@') {
        run_sequence(character);
        sequence.state = PLAIN;
    }
}

static void put(uint8_t character)
{
    if (sequence.state != PLAIN) {
        continue_sequence((char)character);
    } else if (character == '\033') {
        sequence.state = AFTER_ESCAPE;
    } else if (character == '\n') {
        new_line();
    } else if (character == '\r') {
        column = 0;
    } else if (character == '\b') {
        move_to(row, column - 1);
    } else if (character == '\t') {
        move_to(row, ROUND_UP(column + 1, TAB_WIDTH));
    } else if (character >= ' ') {
        if (column == TEXT_COLUMNS)
            new_line();
        cells[cursor()] = colours << 8 | character;
        column++;
    }
}

void text_write(const char *text, size_t length)
{
    for (size_t i = 0; i < length; i++)
        put(text[i]);
    draw();
}

static void show_on(const struct framebuffer *screen, void (*flush)(void))
{
    is_visible = true;
    framebuffer = screen;
    after_drawing = flush;
    memset(shown, NO_CELL, sizeof shown);
    draw();
}

void text_show_on_vga(void)
{
    mode3_set();
    show_on(NULL, NULL);
}

void text_show_on_framebuffer(const struct framebuffer *screen, void (*flush)(void))
{
    framebuffer_clear(screen);
    show_on(screen, flush);
}

void text_hide(void)
{
    is_visible = false;
}

void text_init(void)
{
    erase(0, COUNT_OF(cells));
}
