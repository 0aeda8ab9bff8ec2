/* Prints what samples/support/mesh.h makes of an OBJ file. */
#include "support/mesh.h"

static double area_of(Face face)
{
    float3 a = face.corners[0].position, b = face.corners[1].position, c = face.corners[2].position;
    double u[] = {b.x - a.x, b.y - a.y, b.z - a.z}, v[] = {c.x - a.x, c.y - a.y, c.z - a.z};
    return hypot(hypot(u[1] * v[2] - u[2] * v[1], u[2] * v[0] - u[0] * v[2]),
                 u[0] * v[1] - u[1] * v[0]) /
           2;
}

int main(int argc, char **argv)
{
    Mesh mesh = read_mesh(argv[argc - 1]);
    double area = 0, rise = 0;
    for (int i = 0; i < mesh.count; i++) {
        area += area_of(mesh.faces[i]);
        for (int corner = 0; corner < 3; corner++)
            rise += mesh.faces[i].corners[corner].normal.y;
    }
    printf("%d triangles, %.4g x %.4g x %.4g, area %.4g, normals %g\n", mesh.count, mesh.size.x,
           mesh.size.y, mesh.size.z, area, rise);
    free(mesh.faces);
    return 0;
}
