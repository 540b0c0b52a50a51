// Shows the size of the screen and the name of each key, until that is q.
#include <curses.h>

int main(void)
{
    initscr();
    cbreak();
    noecho();
    keypad(stdscr, TRUE);
    for (int key = ERR; key != 'q'; key = getch()) {
        erase();
        mvprintw(0, 0, "%d by %d", COLS, LINES);
        if (key != ERR)
            mvprintw(1, 0, "got %s", keyname(key));
    }
    return endwin() != OK;
}
