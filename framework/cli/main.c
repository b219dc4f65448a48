#include "cli/program.h"

int main(int argc, char **argv) {
    return run_program("the program", argc, argv);
}
