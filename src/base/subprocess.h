// Starting other programs, and waiting for them.
#pragma once

#include <sys/types.h>

#include <array>
#include <string>
#include <vector>

#include "base/descriptor.h"

namespace quern {

// A program gets neither end, unless Spawn is told to give it one.
void OpenPipe(Descriptor& reading, Descriptor& writing);

// Gives a pipe more room, so that its two processes take turns less often. A refusal is ignored.
void WidenPipe(const Descriptor& end);

// Starts the program at `arguments[0]`, with no signal ignored, and does not wait for it to load.
// `streams` become its standard input, output and error; one that is closed stands for this
// process's own. It joins the process group `group`, or with 0 leads a new one. `variables` are
// NAME=VALUE, and go on top of this process's environment.
pid_t Spawn(std::vector<std::string> arguments, const std::array<Descriptor, 3>& streams,
            pid_t group = 0, std::vector<std::string> variables = {});

// Waits for the process to end, sets `pid` to 0, and returns the status as waitpid gives it.
int Reap(pid_t& pid);

// Such as "exited with status 3".
std::string DescribeEnding(int status);

}  // namespace quern
