/* What a program's `main` owes its standard streams. */
#pragma once

/* Call it first. Started with one of the three closed, a program would take its first socket or
 * file for that stream, and libuv would abort on closing it. */
void ls_streams_open(void);
/* Call it last. Gives `status`, or a failure if what was printed could not be written. */
int ls_streams_close(int status);
