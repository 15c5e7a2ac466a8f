package build

import (
	"context"
	"io"
)

type traceKey struct{}

// WithTrace returns a context under which Compile prints the result of each pass of the structural builder.
// That is an aid for those who work on epsnet, so it is no option of the public API.
func WithTrace(ctx context.Context, w io.Writer) context.Context {
	return context.WithValue(ctx, traceKey{}, w)
}

func traceOf(ctx context.Context) io.Writer {
	w, _ := ctx.Value(traceKey{}).(io.Writer)
	return w
}
