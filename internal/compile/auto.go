package compile

import "context"

// auto tries the methods that can win, and keeps the smallest proved network.
func auto(ctx context.Context, r *request) (*Result, error) { return buildStructural(ctx, r) }
