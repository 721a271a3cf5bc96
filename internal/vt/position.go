package vt

// CursorRow returns the cursor's row on the screen, counted from 0.
func (m *Model) CursorRow() int { return m.cursor.y }
