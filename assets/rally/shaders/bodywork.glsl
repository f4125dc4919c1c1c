// A car's paint, or with `glass` its windows: gloss, and the dirt and dents of its `Wear`. The nose is toward -Z.
uniform sampler2D grime;  // red is splashes, and green and blue are the tilt of a crumpled panel's facets
uniform float glass;

// How badly the bodywork is bent at a place on the car.
float dent_at(vec3 at) {
    float ends = values.nose * smoothstep(0.7, 1.9, -at.z) + values.tail * smoothstep(0.8, 1.9, at.z);
    return min(ends + values.left * smoothstep(0.35, 0.8, -at.x) + values.right * smoothstep(0.35, 0.8, at.x), 1.0);
}

void vertex(inout vec3 position, inout vec3 normal, vec2 uv) {
    vec3 at = position;
    float nose = values.nose * max(-at.z - 0.8, 0.0), tail = values.tail * max(at.z - 1.0, 0.0);
    position.z += nose * (0.2 + 0.13 * at.x) - tail * (0.17 - 0.13 * at.x);
    position.y += nose * (0.2 * (at.y - 0.6) - 0.02 * at.x) + tail * (0.05 * at.x - 0.06);
    position.x -= at.x * 0.16 * max(at.y - 0.3, 0.0) * (at.x < 0.0 ? values.left : values.right);
}

void surface(inout vec4 color, inout vec3 glow, vec3 place, inout vec3 normal, vec2 uv) {
    vec3 at = to_model(place), toward = normalize(eye - place);
    vec3 marks = texture(grime, vec2(at.x + at.z * 0.6, at.y * 1.3 + at.z * 0.45) * 0.42).rgb;

    float dent = dent_at(at), bent = smoothstep(0.0, 0.5, dent);
    normal = normalize(normal + vec3(marks.g - 0.5, marks.b - 0.5, marks.g - marks.b) * bent * 1.3);
    float scraped = step(1.04 - 0.42 * dent, marks.b * 0.5 + marks.r * 0.55);
    color.rgb = mix(color.rgb * (1.0 - bent * marks.g * 0.5), vec3(0.1, 0.1, 0.11) + glass * 0.5, scraped);

    // Dirt climbs from the sills and the tail.
    float exposed = 1.3 - at.y * 0.75 + 0.22 * smoothstep(0.8, 2.0, at.z) - 0.15 * normal.y;
    float dirt = smoothstep(0.25, 0.85, sqrt(values.dirt) * exposed * 0.9 + (marks.r - 0.5) * 0.6 * min(values.dirt * 4.0, 1.0)) * 0.88;
    float gloss = (1.0 - dirt) * (1.0 - scraped) * max(smoothstep(0.015, 0.05, dot(color.rgb, vec3(0.4))), glass);
    color = mix(color, vec4(to_linear(values.soil) * (0.5 + 0.5 * marks.r), max(color.a, 0.9)), dirt);
    glow *= 1.0 - 0.6 * dirt;

    // Flat panels mirror the sky as if they bulged, with a horizon across them.
    vec3 bulged = normalize(normal + (place - to_world(vec3(0.0, 0.7, 0.0))) * 0.22), way = reflect(-toward, bulged);
    float edge = 1.0 - max(dot(bulged, toward), 0.0), glint = max(dot(way, sun), 0.0);
    vec3 sky = mix(haze_color * 1.3, ambient_sky * vec3(0.45, 0.6, 0.95), clamp(way.y * 1.4, 0.0, 1.0));
    float mirror = gloss * (0.08 + 0.08 * glass + 0.7 * edge * edge * edge);
    glint = glint / (70.0 - 69.0 * glint);
    color.rgb *= 1.0 - mirror;
    glow += mirror * (1.0 + glass) * sky * (0.12 + 0.88 * smoothstep(0.0, 0.06, way.y)) + sun_color * gloss * glint * glint * 1.5;
}
