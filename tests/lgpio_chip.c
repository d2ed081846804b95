// Stand-in GPIO chips. This answers the calls that lgpio makes on /dev/gpiochipN, as the kernel
// would, and keeps what happened to each line in arrays that lgpio_chip.py reads.

#include <errno.h>
#include <fcntl.h>
#include <linux/gpio.h>
#include <stdio.h>
#include <string.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

enum { LINES = 54, FILES = 4096 };

int header;                                      // the number of the chip that has the 40 pins
int open_chips;                                  // how many are open
int busy[LINES], broken[LINES], grounded[LINES]; // set by the test
int flags[LINES], level[LINES], rises[LINES], writes[LINES];

static struct { enum { OTHER, CHIP, LINE } kind; int number; } files[FILES];
static int event_pipe[LINES];

static int fail(int why) {
    errno = why;
    return -1;
}

static int note(int fd, int kind, int number) {
    if (fd < 0 || fd >= FILES) return fail(EMFILE);
    files[fd].kind = kind;
    files[fd].number = number;
    return fd;
}

int open(const char *path, int how, ...) {
    int chip;
    if (sscanf(path, "/dev/gpiochip%d", &chip) != 1) return openat(AT_FDCWD, path, how, 0600);
    open_chips++;
    return note(openat(AT_FDCWD, "/dev/null", how), CHIP, chip);
}

int close(int fd) {
    if (fd >= 0 && fd < FILES) {
        open_chips -= files[fd].kind == CHIP;
        files[fd].kind = OTHER;
    }
    return syscall(SYS_close, fd);
}

static int claim(struct gpio_v2_line_request *request) {
    int line = request->offsets[0], ends[2];
    if (busy[line]) return fail(EBUSY);
    if (pipe(ends)) return -1;
    if (event_pipe[line]) close(event_pipe[line]);
    event_pipe[line] = ends[1];
    flags[line] = request->config.flags;
    level[line] = 0;
    request->fd = note(ends[0], LINE, line);
    return 0;
}

static int ask_chip(int chip, unsigned long request, void *argument) {
    if (request == GPIO_GET_CHIPINFO_IOCTL) {
        struct gpiochip_info *info = argument;
        sprintf(info->name, "gpiochip%d", chip);
        strcpy(info->label, chip == header ? "pinctrl-rp1" : "gpio-brcmstb@107d508500");
        info->lines = LINES;
        return 0;
    }
    if (chip != header) return fail(EINVAL);
    if (request == GPIO_V2_GET_LINE_IOCTL) return claim(argument);
    if (request != GPIO_V2_GET_LINEINFO_IOCTL) return fail(ENOTTY);
    struct gpio_v2_line_info *info = argument;
    info->flags = flags[info->offset];
    return 0;
}

static int ask_line(int line, unsigned long request, struct gpio_v2_line_values *values) {
    if (request == GPIO_V2_LINE_GET_VALUES_IOCTL) {
        int pulled_up = flags[line] & GPIO_V2_LINE_FLAG_BIAS_PULL_UP && !grounded[line];
        values->bits = pulled_up || level[line];
        return 0;
    }
    if (request != GPIO_V2_LINE_SET_VALUES_IOCTL) return fail(ENOTTY);
    if (broken[line]) return fail(EIO);
    rises[line] += values->bits & 1 && !level[line];
    level[line] = values->bits & 1;
    writes[line]++;
    return 0;
}

int ioctl(int fd, unsigned long request, void *argument) {
    int kind = fd >= 0 && fd < FILES ? files[fd].kind : OTHER;
    if (kind == CHIP) return ask_chip(files[fd].number, request, argument);
    if (kind == LINE) return ask_line(files[fd].number, request, argument);
    return syscall(SYS_ioctl, fd, request, argument);
}

// Join a line to ground, as a button does, or let it go.
int ground(int line, int pressed) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    struct gpio_v2_line_event event = {
        .timestamp_ns = now.tv_sec * 1000000000ull + now.tv_nsec,
        .id = pressed ? GPIO_V2_LINE_EVENT_FALLING_EDGE : GPIO_V2_LINE_EVENT_RISING_EDGE,
        .offset = line,
    };
    grounded[line] = pressed;
    return write(event_pipe[line], &event, sizeof event);
}
