#version 120
uniform sampler2D texture;
uniform bool exponential = false;

void main() {
    float clear = exponential ? exp(-gl_Fog.density * gl_FogFragCoord) : (gl_Fog.end - gl_FogFragCoord) * gl_Fog.scale;
    vec4 color = gl_Color * texture2D(texture, gl_TexCoord[0].st);
    gl_FragColor = vec4(mix(gl_Fog.color.rgb, color.rgb, clamp(clear, 0.0, 1.0)), color.a);
}
