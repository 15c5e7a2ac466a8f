// Package fit finds small networks by numerical fitting. Nothing here is trusted: the checker proves what it finds.
//
// It has two fitters, both built on package optimize.
//
// [Curve] matches a function of one variable with one hidden layer, and copes with kinks and singular ends. The
// structural builder makes its smooth blocks with it. Its search is in curvesearch.go.
//
// [Network] trains a dense network on a whole formula of a few inputs, and [Prune] does the same from a network that is
// already built. Their searches are in sizesearch.go, growth.go and prune.go. Both propose their networks to the driver.
// A [Rival] runs either search against a network that is proved already.
//
// A fit has two measures. Its cost is the root mean square error, which least squares lowers quickly and smoothly, so
// the searches compare fits by it. Its worst error is what a tolerance limits. The steps that lower it (level.go) are slow,
// so they are taken only when the cost shows that the tolerance is in reach. Both measures include an estimate of rounding.
//
// Effort is counted as work in an optimize.Budget, never as time, so that results repeat.
// The tuning constants are empirical. They affect the size of a network and the time to find it, but not its proof.
package fit
