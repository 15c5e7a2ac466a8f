package format

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"
)

// replacement is a new file beside its target, which takes the target's place once it is whole.
type replacement struct {
	*os.File
	target string
}

// maxLinks is the longest chain of symbolic links that Linux follows.
const maxLinks = 40

// followLinks returns the file that a write to the path would reach. Unlike with filepath.EvalSymlinks, it need not exist yet.
func followLinks(path string) (string, error) {
	for range maxLinks + 1 {
		target, err := os.Readlink(path)
		if err != nil {
			return path, nil // it is no link
		}
		if !filepath.IsAbs(target) {
			folder, _ := filepath.Split(path)
			target = folder + target
		}
		path = target
	}
	return "", errors.New("its symbolic links form a loop; remove the link, or name another file")
}

// isReadOnly reports whether a file is protected from writing, which a rename over it would not notice.
// The mode counts even for the superuser, who could open the file.
func isReadOnly(path string, info fs.FileInfo) bool {
	if info.Mode().Perm()&0o222 == 0 {
		return true
	}
	file, err := os.OpenFile(path, os.O_WRONLY, 0)
	if err == nil {
		_ = file.Close() // nothing was written
	}
	return errors.Is(err, fs.ErrPermission)
}

func replace(path string) (replacement, error) {
	path, err := followLinks(path)
	if err != nil {
		return replacement{}, err
	}
	old, err := os.Stat(path)
	switch {
	case err != nil && !errors.Is(err, fs.ErrNotExist):
		return replacement{}, err
	case err == nil && !old.Mode().IsRegular():
		return replacement{}, errors.New("it is a folder or a device; name a file")
	case err == nil && isReadOnly(path, old):
		return replacement{}, errors.New("it is read-only; make it writable, remove it, or name another file")
	}
	folder, _ := filepath.Split(path) // Dir would resolve .. otherwise than the system does
	file, err := os.OpenFile(folder+".epsnet-"+rand.Text(), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if errors.Is(err, fs.ErrNotExist) {
		return replacement{}, fmt.Errorf("the folder %s does not exist; create it first", strings.TrimRight(folder, `/\`))
	}
	if err == nil && old != nil {
		_ = file.Chmod(old.Mode().Perm()) // some file systems have no permissions
	}
	return replacement{file, path}, err
}

// CheckWritable reports what would stop WriteFiles from writing to the path. It changes nothing.
func CheckWritable(path string) error {
	r, err := replace(path)
	if err == nil {
		err = errors.Join(r.Close(), os.Remove(r.Name()))
	}
	return fileError("write", path, err)
}

// File is a file to write.
type File struct {
	Path string
	Data []byte
}

// Writing is held for reading by WriteFiles. A program locks it before it exits early, so as to leave no temporary file behind.
var Writing sync.RWMutex

// WriteFiles replaces files, each atomically, and none until all are whole on the disk.
// After a failure to write, or a cancellation, the earlier files are as they were. A deadline does not stop it.
func WriteFiles(ctx context.Context, files ...File) error {
	Writing.RLock()
	defer Writing.RUnlock()
	if errors.Is(ctx.Err(), context.Canceled) {
		return ctx.Err()
	}
	var whole []replacement
	for _, f := range files {
		r, err := replace(f.Path)
		if err != nil {
			return fileError("write", f.Path, err)
		}
		defer os.Remove(r.Name()) // once renamed, there is none
		_, err = r.Write(f.Data)
		if err = errors.Join(err, r.Sync(), r.Close()); err != nil {
			return fmt.Errorf("%w; nothing was changed, so make room or write elsewhere", fileError("write", f.Path, err))
		}
		whole = append(whole, r)
	}
	if errors.Is(ctx.Err(), context.Canceled) {
		return ctx.Err()
	}
	for i, r := range whole {
		if err := os.Rename(r.Name(), r.target); err != nil {
			return fileError("write", files[i].Path, errors.Unwrap(err))
		}
	}
	return nil
}
