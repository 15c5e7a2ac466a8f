package sigma

import (
	"runtime"
	"sync"
	"weak"
)

// live holds the one shape in use for each name, so that == compares activations.
// Files can name any number of them, so it lets go of those that nothing else holds.
var live = struct {
	sync.Mutex
	shapes map[string]weak.Pointer[shape]
}{shapes: map[string]weak.Pointer[shape]{}}

func intern(s *shape) Func {
	live.Lock()
	defer live.Unlock()
	if known := live.shapes[s.name].Value(); known != nil {
		return Func{known}
	}
	live.shapes[s.name] = weak.Make(s)
	runtime.AddCleanup(s, forget, s.name)
	return Func{s}
}

func forget(name string) {
	live.Lock()
	defer live.Unlock()
	if live.shapes[name].Value() == nil {
		delete(live.shapes, name)
	}
}
