#include "streams.h"

#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

#include "base/text.h"

void ls_streams_open(void)
{
    int descriptor = open("/dev/null", O_RDWR);
    while (descriptor >= 0 && descriptor <= STDERR_FILENO)
        descriptor = open("/dev/null", O_RDWR);
    if (descriptor >= 0)
        close(descriptor);
}

int ls_streams_close(int status)
{
    if (status != LS_EXIT_OK || (fflush(stdout) == 0 && !ferror(stdout)))
        return status;
    ls_complain("the output could not all be written; is its disk full?");
    return LS_EXIT_FAILED;
}
