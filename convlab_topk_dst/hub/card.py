def render_card(c, r): return ""
