#version 110
varying vec3 normal, lightDir;

// 1.10 had no round(), and `flat` and `smooth` were anyone's.
float round(float x) { return floor(x + 0.5); }

void main()
{
    float smooth = max(dot(lightDir, normalize(normal)), 0.0), flat = round(smooth * 4.0) / 4.0;
    gl_FragColor = vec4(gl_Color.rgb * flat, 1.0);
}
