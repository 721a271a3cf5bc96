package attach

import (
	"bytes"
	"context"
	"crypto/rand"
	"errors"
	"sync"
	"time"

	"miao/clipshim"
	"miao/internal/wire"
)

// grants are the images that the user's own key presses have offered to the
// host. It can fetch each once, for a short while, and nothing else.
type grants struct {
	mu     sync.Mutex
	images map[string]granted
}

type granted struct {
	image []byte
	at    time.Time
}

func (g *grants) give(image []byte) string {
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.images == nil {
		g.images = map[string]granted{}
	}
	id := rand.Text()
	// The wall clock, because the other one stops while the laptop sleeps.
	g.images[id] = granted{image, time.Now().Round(0)}
	return id
}

func (g *grants) take(id string) ([]byte, bool) {
	g.mu.Lock()
	defer g.mu.Unlock()
	grant, ok := g.images[id]
	delete(g.images, id)
	return grant.image, ok && time.Since(grant.at) <= wire.GrantLife
}

// offerImage reports whether it sent a paste in place of the key.
func (a *attachment) offerImage(ctx context.Context, key []byte) bool {
	image, err := a.Image(ctx)
	if err != nil {
		if !errors.Is(err, clipshim.ErrNoImage) && ctx.Err() == nil {
			a.screen.tell("no image was pasted: " + err.Error())
		}
		return false
	}
	grant := a.grants.give(image.Data)
	a.box.holdFor(+1) // until the image has arrived, the holder keeps later keys back
	time.AfterFunc(wire.GrantLife, func() { a.withdrawGrant(grant) })
	_ = a.conn.WritePaste(wire.Paste{Grant: grant, MIME: image.MIME, Size: int64(len(image.Data)), Key: key})
	return true
}

func (a *attachment) withdrawGrant(grant string) {
	if image, _ := a.grants.take(grant); image != nil {
		a.box.holdFor(-1)
	}
}

// upload sends an image on a stream of its own, so that output goes on meanwhile.
// The holder reports any failure that it sees; one that it cannot see ends the attachment too.
func (a *attachment) upload(ctx context.Context, grant wire.Grant) {
	image, inTime := a.grants.take(grant.Grant)
	if image == nil {
		return
	}
	a.workers.Go(func() {
		defer a.box.holdFor(-1)
		if !inTime {
			return
		}
		conn, err := a.Dial(ctx)
		if err != nil {
			return
		}
		defer conn.Close()
		defer context.AfterFunc(ctx, func() { conn.Close() })()
		open := wire.Open{Kind: wire.KindImage, Host: a.Session.Host, Session: a.Session.ID, Params: wire.JSON(grant)}
		if conn.WriteJSON(wire.TypeOpen, open) == nil && conn.WriteBlob(bytes.NewReader(image)) == nil {
			conn.Drain()
		}
	})
}
