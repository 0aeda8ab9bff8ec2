float twice_the_sum(const float *values, unsigned n);

int main()
{
    const float values[] = {1, 2, 3, 4};
    return twice_the_sum(values, 4) != 20;
}
