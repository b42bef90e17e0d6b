#pragma once

#include "engine/planner/plan_builder.h"

// Small steps on views, which the families that select elements share.
namespace tandem {

/// The view itself if it has this type, and otherwise a copy in the same layout.
View in_type(PlanBuilder& builder, const View& view, DataType type);

/// With `count` axes of length 1 before the axis `at`.
View with_unit_axes(View view, size_t at, size_t count = 1);

/// A constant of int64 that counts from 0 to `length - 1`.
View counting(PlanBuilder& builder, int64_t length);

}  // namespace tandem
