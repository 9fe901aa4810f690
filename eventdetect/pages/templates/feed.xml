<?xml version="1.0" encoding="utf-8"?>
<feed xmlns="http://www.w3.org/2005/Atom">
  <id>urn:eventdetect:stream:{{ stream }}{% for name, value in narrowing.items() if value %}:{{ name }}:{{ value | urlencode }}{% endfor %}</id>
  <title>New events in {{ stream }}{% for name, value in narrowing.items() if value %}, {{ name }} {{ value }}{% endfor %}</title>
  <author><name>eventdetect</name></author>
  <updated>{{ updated.isoformat() }}</updated>
  <link rel="self" href="{{ folder }}{{ link('feed.atom', **narrowing)[1:] }}"/>
  <link href="{{ folder }}{{ link('', **narrowing)[1:] }}"/>
  {% for entry in entries %}
  <entry>
    <id>urn:eventdetect:event:{{ entry.entry_id }}</id>
    <title type="text">{{ entry.label }}</title>
    <updated>{{ entry.announced_at.isoformat() }}</updated>
    <link href="{{ folder }}/event?id={{ entry.event_id }}"/>
    <category term="{{ entry.kind }}"/>
    {% if entry.section %}<category term="{{ entry.section }}"/>{% endif %}
    <summary type="text">{{ entry.summary }}</summary>
  </entry>
  {% endfor %}
</feed>
