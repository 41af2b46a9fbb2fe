use: landmark_regression
copies: 5
