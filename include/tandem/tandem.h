#pragma once

// All of the API: a function for each command, and the runtime.

#include "tandem/board.h"
#include "tandem/calibrate.h"
#include "tandem/check.h"
#include "tandem/compare.h"
#include "tandem/convert.h"
#include "tandem/error.h"
#include "tandem/exec.h"
#include "tandem/explain.h"
#include "tandem/fix.h"
#include "tandem/infer.h"
#include "tandem/interruption.h"
#include "tandem/rules.h"
#include "tandem/runtime.h"
#include "tandem/targets.h"
